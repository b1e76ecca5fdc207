#include "features/motion_history.h"

#include <algorithm>
#include <cmath>

namespace kinema {
namespace {

constexpr float kTilePixels = simd::TileMap::kTileSide;
constexpr double kHalfLifeSeconds = 1.5;
// The evidence averages 0.1 to 0.2 for overlays and noise, about 0.5 for thin or fast limbs, and
// over 1 for bodies.
constexpr float kMinTubeEvidence = 0.5F;
constexpr float kMinAverageEvidence = 0.35F;
/// Replaces kMinAverageEvidence where chance matches are likely: in a frame whose activity is
/// mostly not motion, and in the first steps, when the average covers no more than the tube.
constexpr float kStrictAverageEvidence = 0.8F;
constexpr std::int64_t kWarmUpStepCount = 7;

/// Accumulates the correlation of pairs of velocities, from -1 to 1.
struct VelocityCorrelation {
  float product = 0;
  float energy = 1e-12F;

  void add(Point a, Point b) {
    product += a.x * b.x + a.y * b.y;
    energy += (a.x * a.x + a.y * a.y + b.x * b.x + b.y * b.y) / 2;
  }
  /// Returns the factor for a displacement score. Its lower bound keeps fast oscillation, as in
  /// scratching, whose correlation is negative.
  float compute_factor() const { return std::max(1 + product / energy, 0.75F); }
};

float compute_tube_evidence(const StepHistory& history, const Tube& tube) {
  float activity = 1e-12F;
  float verified_activity = 0;
  VelocityCorrelation correlation;
  Point previous_velocity;
  for (const Waypoint& waypoint : tube.path) {
    const MotionMap& motion = history[waypoint.step_index].levels[tube.level].motion;
    activity += motion.compute_local_activity(waypoint.centre);
    verified_activity += motion.compute_verified_activity(waypoint.centre);
    const Point velocity = motion.interpolate_velocity(waypoint.centre);
    if (&waypoint != &tube.path.front()) correlation.add(previous_velocity, velocity);
    previous_velocity = velocity;
  }
  return verified_activity / activity * correlation.compute_factor();
}

}  // namespace

void MotionHistory::add_step(const StepHistory& history) {
  const PooledStep& step = history.back();
  const PooledStep* previous =
      history.end_index() > 1 ? &history[history.end_index() - 2] : nullptr;
  const bool has_same_view = previous != nullptr && previous->view == step.view;
  const auto decay = static_cast<float>(std::exp2(-step.duration_seconds / kHalfLifeSeconds));
  sums_.resize(step.levels.size());
  for (int level = 0; level < std::ssize(sums_); ++level) {
    const MotionMap& motion = step.levels[level].motion;
    const auto [width, height] = motion.grid_size();
    std::vector<TileSums>& sums = sums_[level];
    sums.resize(motion.activity().size());
    if (previous != nullptr && !has_same_view) remap_level(*previous, step, level);
    // The bias prevents slow subnormal values.
    for (TileSums& tile : sums)
      tile = {tile.weight * decay + 1e-12F, tile.evidence * decay + 1e-20F};
    for (int y = 0, tile = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x, ++tile) {
        const float activity = motion.activity()[tile];
        if (activity == 0) continue;
        VelocityCorrelation correlation;
        if (has_same_view)
          correlation.add(previous->levels[level].motion.get_velocity(x, y),
                          motion.get_velocity(x, y));
        sums[tile].weight += activity;
        sums[tile].evidence += motion.verified_activity()[tile] * correlation.compute_factor();
      }
    }
  }
  TileSums total{1e-12F, 0};
  for (const TileSums& tile : sums_[0])
    total = {total.weight + tile.weight, total.evidence + tile.evidence};
  is_strict_ =
      history.end_index() < kWarmUpStepCount || total.evidence < kMinAverageEvidence * total.weight;
}

void MotionHistory::remap_level(const PooledStep& from, const PooledStep& to, int level) {
  const auto [width, height] = to.levels[level].motion.grid_size();
  std::vector<TileSums> remapped(sums_[level].size());
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Point source =
          from.map_from_view(to, level, {(x + 0.5F) * kTilePixels, (y + 0.5F) * kTilePixels});
      const auto column = static_cast<int>(std::floor(source.x / kTilePixels));
      const auto row = static_cast<int>(std::floor(source.y / kTilePixels));
      if (column >= 0 && column < width && row >= 0 && row < height)
        remapped[y * width + x] = sums_[level][row * width + column];
    }
  }
  sums_[level] = std::move(remapped);
}

/// Averages over the 4 by 4 tiles around `position`.
float MotionHistory::compute_local_evidence(const PooledStep& step, int level,
                                            Point position) const {
  const auto [width, height] = step.levels[level].motion.grid_size();
  const int left = static_cast<int>(std::lround(position.x / kTilePixels)) - 2;
  const int top = static_cast<int>(std::lround(position.y / kTilePixels)) - 2;
  TileSums total{1e-12F, 0};
  for (int y = std::max(top, 0); y < std::min(top + 4, height); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + 4, width); ++x) {
      total.weight += sums_[level][y * width + x].weight;
      total.evidence += sums_[level][y * width + x].evidence;
    }
  }
  return total.evidence / total.weight;
}

bool MotionHistory::has_verified_motion(const StepHistory& history, const Tube& tube) const {
  return compute_local_evidence(history.back(), tube.level, tube.path.back().centre) >
             (is_strict_ ? kStrictAverageEvidence : kMinAverageEvidence) &&
         compute_tube_evidence(history, tube) > kMinTubeEvidence;
}

}  // namespace kinema
