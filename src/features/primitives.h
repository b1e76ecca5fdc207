#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "motion/frame_pair.h"

namespace kinema {

/// A vector field computed from a pair of frames.
struct PrimitiveField {
  /// May return one of the pair's own maps, or fill and return `scratch`.
  const VectorField& (*compute)(FramePair& frames, int level, VectorField& scratch);
  /// Whether each component changes sign in a mirror image.
  bool mirror_negates_x;
  bool mirror_negates_y;
};

/// What a descriptor measures. Each of its fields is separated and projected independently.
///
/// Each is returned by `make_NAME_primitive()` in primitives/, and listed in CMakeLists.txt.
struct Primitive {
  std::string_view name;
  std::vector<const PrimitiveField*> fields;
  /// Whether its vectors have a component in time.
  bool has_time_component = false;
};

std::span<const Primitive> list_primitives();

}  // namespace kinema
