#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace kinema {

/// A pair of filters in quadrature, with one tap per lag from 0. Each sums to zero, so a static
/// input has zero response, and together they have unit norm.
struct QuadraturePair {
  std::vector<float> even;
  std::vector<float> odd;
  /// The lag at which the impulse response has maximum energy.
  int peak_lag = 0;
};

/// Returns `pair` delayed by `frame_count` frames.
QuadraturePair delay_filters(QuadraturePair pair, int frame_count);

/// A family of temporal filters (Shabani's thesis, chapter 3).
///
/// Each is returned by `make_NAME_temporal_filter()` in list_temporal_filters/, and listed in
/// CMakeLists.txt.
struct TemporalFilter {
  std::string_view name;
  /// Designs the pair for scale `tau`, in frames. Only the skewed Gaussian uses `skew`: the ratio
  /// of its rising width to its falling width.
  QuadraturePair (*design)(double tau, double skew);
};

std::span<const TemporalFilter> list_temporal_filters();

/// A Gaussian sampled from -radius to radius, or its derivative of `order` 1 or 2, scaled to be
/// exact on polynomials of that degree.
std::vector<float> make_gaussian_taps(double deviation, int radius, int order = 0);

}  // namespace kinema
