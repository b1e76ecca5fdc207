#include "features/dense_options.h"

#include <cmath>
#include <limits>

namespace kinema {

int read_window_side(Settings& settings) {
  constexpr int kTile = simd::TileMap::kTileSide;
  const int pixels = settings.get_int("window", 24, {kTile, 128});
  if (pixels % kTile != 0) settings.reject_value("window", "must be a multiple of 4");
  return pixels / kTile;
}

DenseOptions::DenseOptions(Settings& settings)
    : side_tiles(read_window_side(settings)),
      step_count(settings.get_int("length", 4, {1, 120})),
      stride(settings.get_int("stride", 4, {1, 128})),
      step_stride(settings.get_int("every", 1, {1, 120})),
      level_count(settings.get_int("scales", 1, {1, 16})),
      gate_enabled(settings.get_bool("gate", true)),
      activity_threshold(static_cast<float>(settings.get_double("threshold", 0.1, {0, 100}))),
      max_window_count(settings.get_int("most", 0, {0, 1'000'000})) {}

double DenseOptions::compute_watermark(const StepHistory& history) const {
  if (history.end_index() < step_count || step_count == 1) return history.front().start_seconds;
  const PooledStep& latest = history.back();
  return (history[history.end_index() + 1 - step_count].start_seconds + latest.start_seconds +
          latest.duration_seconds) /
         2;
}

std::vector<Waypoint> DenseOptions::upsample_path(const std::vector<Waypoint>& path) const {
  std::vector<Waypoint> upsampled;
  upsampled.reserve(step_count);
  for (int index = 0; index < step_count; ++index) {
    upsampled.push_back(path[(2 * index + 1) * path.size() / (2 * step_count)]);
  }
  return upsampled;
}

bool has_significant_motion(const StepHistory& history, const Tube& tube) {
  constexpr float kMinActivity = 0.2F;
  constexpr float kMinPanPixels = 0.5F;
  float activity_sum = 0;
  float max_activity = std::numeric_limits<float>::lowest();
  for (const auto& [step, centre] : tube.path) {
    const MotionMap& motion = history[step].levels[tube.level].motion;
    // During a pan, the change in low-activity tiles is not noise, so it is not subtracted.
    const Point pan = history[step].compute_camera_displacement(tube.level, centre);
    const bool is_panning = std::abs(pan.x) + std::abs(pan.y) > kMinPanPixels;
    const float activity =
        motion.compute_local_activity(centre) - (is_panning ? 0 : motion.estimate_noise_activity());
    activity_sum += activity;
    max_activity = std::max(max_activity, activity);
  }
  if (tube.path.size() == 1) return activity_sum > kMinActivity;
  // Excludes the most active step: a key frame causes a single activity spike in a static scene.
  return activity_sum - max_activity > kMinActivity * static_cast<float>(tube.path.size() - 1);
}

}  // namespace kinema
