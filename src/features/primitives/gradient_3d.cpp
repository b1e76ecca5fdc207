#include <array>

#include "features/primitives.h"
#include "simd/stencil.h"
#include "simd/temporal.h"

namespace kinema {
namespace {

/// The gradient in space and time, midway between the two frames and slightly blurred.
const VectorField& compute_video_gradient(FramePair& frames, int level, VectorField& scratch) {
  constexpr std::array kBlur = {0.25F, 0.5F, 0.25F};
  constexpr std::array kDerivative = {-0.5F, 0.0F, 0.5F};
  const auto time_gain = static_cast<float>(kVelocitySeconds / frames.seconds());
  const std::array pair = {&frames.get_previous_frame(level), &frames.get_current_frame(level)};
  simd::blend_frames(pair, std::array{-time_gain, time_gain}, scratch.x);
  scratch.x.extend_edges();
  simd::filter_image(scratch.x, kBlur, kBlur, scratch.t);
  Image mean_frame;
  simd::blend_frames(pair, std::array{0.5F, 0.5F}, mean_frame);
  mean_frame.extend_edges();
  simd::filter_image(mean_frame, kDerivative, kBlur, scratch.x);
  simd::filter_image(mean_frame, kBlur, kDerivative, scratch.y);
  return scratch;
}

constexpr PrimitiveField kVideoGradient{compute_video_gradient, true, false};

}  // namespace

Primitive make_gradient_3d_primitive() { return {"gradient-3d", {&kVideoGradient}, true}; }

}  // namespace kinema
