#include "motion/temporal_filters/design.h"

#include <algorithm>

namespace kinema {

QuadraturePair normalise_quadrature_taps(std::vector<QuadratureTap> taps) {
  QuadratureTap sum = 0;
  double envelope_sum = 0;
  for (const QuadratureTap tap : taps) {
    sum += tap;
    envelope_sum += std::abs(tap);
  }
  double sum_of_squares = 0;
  for (QuadratureTap& tap : taps) {
    tap -= sum * std::abs(tap) / envelope_sum;
    sum_of_squares += std::norm(tap);
  }
  QuadraturePair pair;
  for (const QuadratureTap tap : taps) {
    pair.even.push_back(static_cast<float>(tap.real() / std::sqrt(sum_of_squares)));
    pair.odd.push_back(static_cast<float>(tap.imag() / std::sqrt(sum_of_squares)));
  }
  const auto peak_tap =
      std::ranges::max_element(taps, {}, [](QuadratureTap tap) { return std::norm(tap); });
  pair.peak_lag = static_cast<int>(peak_tap - taps.begin());
  return pair;
}

QuadraturePair design_causal_filter(double tau,
                                    const std::function<QuadratureTap(int)>& compute_tap) {
  const int length = static_cast<int>(std::ceil(6 * tau));
  std::vector<QuadratureTap> taps;
  for (int t = 0; t < length; ++t) {
    const double taper =
        std::cos(std::numbers::pi * std::max(static_cast<double>(t) / length - 0.5, 0.0));
    taps.push_back(taper * taper * compute_tap(t));
  }
  return normalise_quadrature_taps(std::move(taps));
}

}  // namespace kinema
