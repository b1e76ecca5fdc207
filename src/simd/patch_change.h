#pragma once

#include "core/image.h"

namespace kinema::simd {

inline constexpr int kPatchSide = 16;

/// Statistics of the change C = A - B of a patch, from the earlier frame B to the later frame A.
struct PatchChange {
  /// The errors of explaining C by a displacement d, and by -d:
  ///
  ///     forward_error  = sum of |C(p)| (A(p + d / 2) - B(p - d / 2))^2
  ///     backward_error = sum of |C(p)| (A(p - d / 2) - B(p + d / 2))^2
  ///
  /// Both interpolate alike, so they are about equal for noise. The weight excludes static pixels.
  float forward_error = 0;
  float backward_error = 0;
  /// The same error for d = 0.
  float static_error = 0;
  /// The sums of C^2 and of C |C|.
  float energy = 0;
  float signed_energy = 0;
  /// The part of `energy` that a change of gain and offset explains.
  float lighting_energy = 0;
};

/// Samples every second row of the patch centred on (`x`, `y`), shifted to lie within the frames.
/// Their sides must be at least kPatchSide, and their edges extended by 2.
PatchChange measure_patch_change(const Image& before, const Image& after, int x, int y, float dx,
                                 float dy);

}  // namespace kinema::simd
