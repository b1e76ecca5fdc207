#pragma once

#include <span>
#include <vector>

#include "core/image.h"

// Temporal filters and maximum search. All images have the same size; `frames` has one per tap.

namespace kinema::simd {

using FrameSpan = std::span<const Image* const>;

/// target = the sum over i of taps[i] frames[i].
void blend_frames(FrameSpan frames, std::span<const float> taps, Image& target);

/// target = the sum of the squares of the blends by `even` and by `odd`.
void compute_quadrature_energy(FrameSpan frames, std::span<const float> even,
                               std::span<const float> odd, Image& target);

struct PixelPosition {
  int x;
  int y;

  bool operator==(const PixelPosition&) const = default;
};

/// Returns the pixels of `current`, at least `border` (1 or more) from its edges, that are maxima
/// of their 3 by 3 by 3 neighbourhood. Ties go to the first in (time, y, x) order.
std::vector<PixelPosition> find_local_maxima(const Image& before, const Image& current,
                                             const Image& after, int border);

}  // namespace kinema::simd
