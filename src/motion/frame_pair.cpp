#include "motion/frame_pair.h"

#include <utility>

#include "motion/pyramid.h"
#include "simd/stencil.h"

namespace kinema {
namespace {

/// The largest filter radius of any primitive, in pixels.
constexpr int kFrameMargin = 2;

simd::LinearRamp scale_ramp(simd::LinearRamp ramp, float gain) {
  return {ramp.constant * gain, ramp.per_column * gain, ramp.per_row * gain};
}

}  // namespace

FramePair::FramePair(const FlowOptions& flow, double level_factor, Image first_frame)
    : options_(flow), level_factor_(level_factor), levels_(1) {
  push_frame(std::move(first_frame), 0);
}

void FramePair::push_frame(Image frame, double seconds) {
  if (!levels_[0].velocity.is_valid) estimator_.reset();  // It skipped the last frame.
  for (Level& level : levels_) {
    std::swap(level.previous_frame, level.current_frame);
    level.current_frame.is_valid = level.gradient.is_valid = level.velocity.is_valid = false;
  }
  frame.extend_edges(kFrameMargin);
  levels_[0].current_frame = {std::move(frame), true};
  seconds_ = seconds;
}

Size FramePair::get_level_size(int level) const {
  return compute_level_size(levels_[0].current_frame.map.size(), level_factor_, level);
}

FramePair::Level& FramePair::get_level(int level) {
  if (level >= std::ssize(levels_)) levels_.resize(level + 1);
  return levels_[level];
}

const Image& FramePair::get_downsampled_frame(CachedMap<Image> Level::*frame, int level) {
  auto& [image, is_valid] = get_level(level).*frame;
  if (!std::exchange(is_valid, true)) {
    image.ensure_size(get_level_size(level));
    simd::resize_image(get_downsampled_frame(frame, level - 1), {}, image);
    image.extend_edges(kFrameMargin);
  }
  return image;
}

const VectorField& FramePair::get_gradient(int level) {
  auto& [field, is_valid] = get_level(level).gradient;
  if (!std::exchange(is_valid, true)) simd::compute_gradient(get_previous_frame(level), field);
  return field;
}

const VectorField& FramePair::get_velocity(int level) {
  auto& [field, is_valid] = get_level(level).velocity;
  if (std::exchange(is_valid, true)) return field;
  if (level == 0) {
    estimate_velocity(field);
  } else {
    field.ensure_size(get_level_size(level));
    resize_flow(get_velocity(level - 1), field);
  }
  field.x.extend_edges();
  field.y.extend_edges();
  return field;
}

const CameraMotion& FramePair::get_camera_motion() {
  get_velocity(0);
  return camera_;
}

void FramePair::estimate_velocity(VectorField& velocity) {
  if (!estimator_) {
    estimator_ = options_.make_estimator(options_);
    estimator_->set_first_frame(get_previous_frame(0));
  }
  estimator_->estimate_flow(get_current_frame(0), velocity);
  const CameraMotion camera_flow =
      options_.remove_camera ? fit_camera_motion(velocity) : CameraMotion{};
  const auto gain = static_cast<float>(kVelocitySeconds / seconds_);
  simd::scale_and_add_ramp(velocity.x, gain, scale_ramp(camera_flow.x, -gain));
  simd::scale_and_add_ramp(velocity.y, gain, scale_ramp(camera_flow.y, -gain));
  camera_ = {scale_ramp(camera_flow.x, gain), scale_ramp(camera_flow.y, gain)};
}

}  // namespace kinema
