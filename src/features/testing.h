#pragma once

#include <functional>

#include "features/extractor.h"
#include "motion/testing.h"

namespace kinema {

/// A video as a function of x, y and the frame index, at 25 frames per second.
using Scene = std::function<double(double, double, int)>;

/// A textured disc of radius 14 that moves from `start` at `velocity` over a static texture.
inline Scene make_moving_disc(Point start, Point velocity) {
  return [=](double x, double y, int frame) {
    const double dx = x - start.x - velocity.x * frame;
    const double dy = y - start.y - velocity.y * frame;
    return std::hypot(dx, dy) < 14 ? sample_texture(2 * dy, 2 * dx) : sample_texture(x, y);
  };
}

inline FrameChunk render_frame_chunk(const Scene& scene, int first_frame, int last_frame,
                                     Size size = {96, 64}) {
  FrameChunk chunk{{}, 0, last_frame - first_frame};
  for (int frame = first_frame; frame <= last_frame; ++frame) {
    chunk.frames.push_back(
        {generate_image(size, [&](int x, int y) { return scene(x + 0.5, y + 0.5, frame); }),
         frame * kVelocitySeconds, frame});
  }
  return chunk;
}

inline TubeBlock find_scene_tubes(const FeatureOptions& options, const Scene& scene,
                                  int frame_count) {
  return TubeFinder(options).process_steps(
      pool_steps(options, render_frame_chunk(scene, 0, frame_count - 1)), true);
}

}  // namespace kinema
