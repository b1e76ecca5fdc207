#include "features/memory_limits.h"

#include "core/throw_error.h"
#include "motion/pyramid.h"

namespace kinema {
namespace {

constexpr double kGigabyte = 1e9;
constexpr double kMaxMapBytes = 8 * kGigabyte;
constexpr double kMaxTubeBytes = 2 * kGigabyte;

/// The number of floats that a step stores per tile of `level`.
int count_floats_per_tile(const MapPlan& plan, int level) {
  int float_count = plan.needs_motion ? 2 * simd::TileMap::kQuadSize : 0;
  if (plan.needs_frames && level == 0)
    float_count += simd::TileMap::kTileSide * simd::TileMap::kTileSide;
  for (const auto& [kind, level_count] : plan.requests()) {
    if (level < level_count) float_count += kind.separation->count_channels();
  }
  return float_count;
}

}  // namespace

void check_map_memory_limit(const FeatureOptions& options, Size frame_size) {
  constexpr double kTileArea = simd::TileMap::kTileSide * simd::TileMap::kTileSide;
  double bytes = 0;
  for (int level = 0; level < options.plan.level_count; ++level) {
    const double tile_count =
        compute_level_size(frame_size, options.level_factor, level).area() / kTileArea;
    bytes += tile_count * count_floats_per_tile(options.plan, level) * sizeof(float) *
             options.get_history_step_count();
  }
  if (bytes <= kMaxMapBytes) return;
  throw_error(
      ErrorCode::kLimitExceeded,
      "at {}x{} pixels this recipe needs {:.0f} GB for its maps, and the limit is {} GB; lower "
      "video.area, or its samplers' length or scales",
      frame_size.width, frame_size.height, std::ceil(bytes / kGigabyte), kMaxMapBytes / kGigabyte);
}

void check_tube_memory_limit(const FeatureOptions& options,
                             const std::vector<std::vector<Tube>>& tubes) {
  std::size_t tube_count = 0;
  std::size_t bytes = 0;
  for (std::size_t sampler_index = 0; sampler_index < tubes.size(); ++sampler_index) {
    tube_count += tubes[sampler_index].size();
    bytes += tubes[sampler_index].size() *
             options.samplers[sampler_index]->get_limits().min_waypoint_count * sizeof(Waypoint);
  }
  for (const Channel& channel : options.channels) {
    bytes += tubes[channel.sampler_index()].size() * channel.size() * sizeof(float);
  }
  if (static_cast<double>(bytes) <= kMaxTubeBytes) return;
  throw_error(ErrorCode::kLimitExceeded,
              "this recipe finds {} windows at once, and their descriptors exceed the limit of {} "
              "GB; lower "
              "video.area, or give its samplers a larger stride or a limit in `most`",
              tube_count, kMaxTubeBytes / kGigabyte);
}

}  // namespace kinema
