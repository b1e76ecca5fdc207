#include "motion/temporal_filter.h"

#include <algorithm>
#include <cmath>

namespace kinema {

QuadraturePair delay_filters(QuadraturePair pair, int frame_count) {
  pair.even.insert(pair.even.begin(), frame_count, 0);
  pair.odd.insert(pair.odd.begin(), frame_count, 0);
  pair.peak_lag += frame_count;
  return pair;
}

std::vector<float> make_gaussian_taps(double deviation, int radius, int order) {
  std::vector<double> weights;
  double total = 0;
  double variance = 0;
  for (int t = -radius; t <= radius; ++t) {
    total += weights.emplace_back(std::exp(-t * t / (2 * deviation * deviation)));
    variance += t * t * weights.back();
  }
  variance /= total;
  // Multiplies by the Hermite polynomial for the variance of the truncated Gaussian.
  double moment = 0;
  for (int t = -radius; t <= radius; ++t) {
    weights[t + radius] *= std::pow(t, order) - (order == 2 ? variance : 0);
    moment += weights[t + radius] * std::pow(t, order) / std::tgamma(order + 1);
  }
  std::vector<float> taps(weights.size());
  std::ranges::transform(weights, taps.begin(),
                         [&](double tap) { return static_cast<float>(tap / moment); });
  return taps;
}

}  // namespace kinema
