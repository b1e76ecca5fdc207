#include "features/descriptor_location.h"

#include <algorithm>

namespace kinema {

DescriptorLocation compute_descriptor_location(const StepHistory& history, const Tube& tube) {
  const PooledStep& first = history[tube.path.front().step_index];
  const PooledStep& last = history[tube.path.back().step_index];
  const auto weight = 1.0F / static_cast<float>(tube.path.size());
  Point frame_position;
  ActivitySums activity;  // In pixels of the first step's view.
  for (const auto& [step_index, centre] : tube.path) {
    const PooledStep& step = history[step_index];
    const Point position = step.map_to_frame(tube.level, centre);
    frame_position = {frame_position.x + weight * position.x,
                      frame_position.y + weight * position.y};
    activity += step.levels[0].motion.activity_sums().transform_coordinates(
        first.map_from_view(step, 0, {}), step.view.width / first.view.width);
  }

  Point motion_position;
  if (activity.weight > 0) {
    const Point position = first.map_from_frame(0, frame_position);
    const Point centroid = activity.compute_centroid();
    const float unit_pixels = 4 * activity.compute_rms_radius() + simd::TileMap::kTileSide;
    motion_position = {std::clamp((position.x - centroid.x) / unit_pixels, -1.0F, 1.0F),
                       std::clamp((position.y - centroid.y) / unit_pixels, -1.0F, 1.0F)};
  }
  return {(first.start_seconds + last.start_seconds + last.duration_seconds) / 2, frame_position,
          motion_position, tube.level, tube.is_moving ? 1 : 0};
}

}  // namespace kinema
