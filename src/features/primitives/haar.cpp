#include <array>

#include "features/primitives.h"
#include "simd/stencil.h"

namespace kinema {
namespace {

/// SURF's box wavelets. They are five pixels wide, so that they are centred on a pixel.
const VectorField& compute_haar_responses(FramePair& frames, int level, VectorField& scratch) {
  constexpr std::array kEdge = {-0.25F, -0.25F, 0.0F, 0.25F, 0.25F};
  constexpr std::array kBox = {0.2F, 0.2F, 0.2F, 0.2F, 0.2F};
  simd::filter_image(frames.get_previous_frame(level), kEdge, kBox, scratch.x);
  simd::filter_image(frames.get_previous_frame(level), kBox, kEdge, scratch.y);
  return scratch;
}

constexpr PrimitiveField kHaar{compute_haar_responses, true, false};

}  // namespace

Primitive make_haar_primitive() { return {"haar", {&kHaar}}; }

}  // namespace kinema
