#include "features/primitives.h"
#include "simd/stencil.h"

namespace kinema {
namespace {

template <Image VectorField::*kComponent>
const VectorField& compute_velocity_gradient(FramePair& frames, int level, VectorField& scratch) {
  simd::compute_gradient(frames.get_velocity(level).*kComponent, scratch);
  return scratch;
}

// Mirroring negates both u and x, so the sign of du/dx is unchanged.
constexpr PrimitiveField kGradientOfU{compute_velocity_gradient<&VectorField::x>, false, true};
constexpr PrimitiveField kGradientOfV{compute_velocity_gradient<&VectorField::y>, true, false};

}  // namespace

Primitive make_motion_gradient_primitive() {
  return {"motion-gradient", {&kGradientOfU, &kGradientOfV}};
}
Primitive make_motion_gradient_x_primitive() { return {"motion-gradient-x", {&kGradientOfU}}; }
Primitive make_motion_gradient_y_primitive() { return {"motion-gradient-y", {&kGradientOfV}}; }

}  // namespace kinema
