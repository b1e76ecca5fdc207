#pragma once

#include <span>

namespace kinema::simd {

/// Returns the median of `values`, which must be non-negative. For an even count, the lower median.
float compute_median(std::span<const float> values);

}  // namespace kinema::simd
