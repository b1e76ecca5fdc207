#pragma once

#include <span>

#include "core/image.h"

namespace kinema::simd {

/// Correlates `source` with `x_taps` along rows and `y_taps` along columns. Both have the same odd
/// length, and the edges of `source` must be extended by half of it.
void filter_image(const Image& source, std::span<const float> x_taps, std::span<const float> y_taps,
                  Image& target);

/// Central differences. The edges of `source` must be extended.
void compute_gradient(const Image& source, VectorField& derivatives);

/// image = gain * image + constant + per_column * x + per_row * y.
struct LinearRamp {
  float constant = 0;
  float per_column = 0;
  float per_row = 0;
};
void scale_and_add_ramp(Image& image, float gain, LinearRamp ramp);

}  // namespace kinema::simd
