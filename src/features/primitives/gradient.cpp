#include "features/primitives.h"

namespace kinema {
namespace {

const VectorField& get_image_gradient(FramePair& frames, int level, VectorField& /*scratch*/) {
  return frames.get_gradient(level);
}

constexpr PrimitiveField kGradient{get_image_gradient, true, false};

}  // namespace

Primitive make_gradient_primitive() { return {"gradient", {&kGradient}}; }

}  // namespace kinema
