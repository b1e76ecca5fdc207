#pragma once

#include "core/image.h"

namespace kinema::simd {

/// Brightness constancy, Ix u + Iy v + It = 0, with each term divided by
/// sqrt(smoothness + Ix^2 + Iy^2) so that relaxing needs no division.
struct FlowConstraint {
  Image ix;
  Image iy;
  Image it;
};

/// target(p) = source(p + flow(p)), with bilinear interpolation and coordinates clamped to the
/// image. The edges of `source` must be extended.
void warp_image(const Image& source, const VectorField& flow, Image& target);

/// Computes the constraint on the total flow, given `after` already warped by `flow`. The edges of
/// both frames must be extended.
void linearise_constraint(const Image& before, const Image& after, const VectorField& flow,
                          float smoothness, FlowConstraint& constraint);

/// Horn and Schunck's update, with U and V the means of the four neighbours:
///
///     t = ix U + iy V + it,    u = U - ix t,    v = V - iy t.
///
/// Each sweep updates even rows and then odd rows, in place. That converges faster than Jacobi
/// iteration and, unlike raster order, is left-right symmetric.
void relax_flow(const FlowConstraint& constraint, int sweep_count, VectorField& flow);

}  // namespace kinema::simd
