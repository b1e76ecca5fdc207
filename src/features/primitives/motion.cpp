#include "features/primitives.h"

namespace kinema {
namespace {

const VectorField& get_velocity_field(FramePair& frames, int level, VectorField& /*scratch*/) {
  return frames.get_velocity(level);
}

constexpr PrimitiveField kMotion{get_velocity_field, true, false};

}  // namespace

Primitive make_motion_primitive() { return {"motion", {&kMotion}}; }

}  // namespace kinema
