#pragma once

#include <algorithm>

#include "features/pooled_step.h"
#include "motion/frame_pair.h"

namespace kinema {

/// Calls `on_tile(position, velocity, weight)` for each tile of a coarse pyramid level. Position
/// and velocity are in fractions of the unzoomed frame, the latter per second. `weight` is the
/// tile's fraction of the frame's area times the step's seconds.
template <class TileCallback>
void for_each_tile_velocity(const PooledStep& step, TileCallback on_tile) {
  const int level = std::min<int>(2, step.levels.size() - 1);
  const auto& [size, motion, maps] = step.levels[level];
  const Size tiles = motion.grid_size();
  const auto scale_x = static_cast<float>(step.view.width / size.width / kVelocitySeconds);
  const auto scale_y = static_cast<float>(step.view.height / size.height / kVelocitySeconds);
  const auto weight = static_cast<float>(step.view.width * step.view.height *
                                         step.duration_seconds / std::max(tiles.area(), 1));
  for (int y = 0; y < tiles.height; ++y) {
    for (int x = 0; x < tiles.width; ++x) {
      const Point centre{(x + 0.5F) * simd::TileMap::kTileSide,
                         (y + 0.5F) * simd::TileMap::kTileSide};
      const Point velocity = motion.interpolate_velocity(centre);
      on_tile(step.map_to_frame(level, centre), Point{velocity.x * scale_x, velocity.y * scale_y},
              weight);
    }
  }
}

}  // namespace kinema
