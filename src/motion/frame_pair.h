#pragma once

#include <deque>
#include <memory>

#include "core/image.h"
#include "motion/camera.h"
#include "motion/flow.h"

namespace kinema {

/// Velocities are in pixels per this many seconds: one frame at 25 frames per second.
inline constexpr double kVelocitySeconds = 0.04;

/// Two consecutive frames and their derived maps at each level of a scale pyramid. Each map is
/// computed lazily and cached, so channels share it and unused maps cost nothing. The edges of the
/// frames and the velocity are extended.
class FramePair {
 public:
  FramePair(const FlowOptions& flow, double level_factor, Image first_frame);

  /// The current frame becomes the previous one, and `frame` follows it after `seconds`.
  void push_frame(Image frame, double seconds);

  const FlowOptions& options() const { return options_; }
  double seconds() const { return seconds_; }
  Size get_level_size(int level) const;
  const Image& get_previous_frame(int level) {
    return get_downsampled_frame(&Level::previous_frame, level);
  }
  const Image& get_current_frame(int level) {
    return get_downsampled_frame(&Level::current_frame, level);
  }
  /// The gradient of the previous frame, in which the velocity vectors originate.
  const VectorField& get_gradient(int level);
  const VectorField& get_velocity(int level);
  /// The motion subtracted from the velocity at level 0; zero unless FlowOptions::remove_camera.
  const CameraMotion& get_camera_motion();

 private:
  template <class Map>
  struct CachedMap {
    Map map;
    bool is_valid = false;
  };
  struct Level {
    CachedMap<Image> previous_frame;
    CachedMap<Image> current_frame;
    CachedMap<VectorField> gradient;
    CachedMap<VectorField> velocity;
  };

  Level& get_level(int level);
  const Image& get_downsampled_frame(CachedMap<Image> Level::*frame, int level);
  void estimate_velocity(VectorField& velocity);

  const FlowOptions& options_;
  double level_factor_;
  std::unique_ptr<FlowEstimator> estimator_;
  std::deque<Level> levels_;  // Grows without moving maps that are in use.
  double seconds_ = 0;
  CameraMotion camera_;
};

}  // namespace kinema
