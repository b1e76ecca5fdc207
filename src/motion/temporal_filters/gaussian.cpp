#include "motion/temporal_filters/design.h"

namespace kinema {
namespace {

QuadraturePair design_skewed_gaussian(double tau, double skew) {
  std::vector<QuadratureTap> taps;
  for (auto t = -std::lround(3 * skew * tau); t <= std::lround(3 * tau); ++t) {
    const double z_score = t / (t < 0 ? skew * tau : tau);
    taps.push_back(std::exp(-z_score * z_score / 2) * evaluate_carrier(t, tau));
  }
  return normalise_quadrature_taps(std::move(taps));
}

}  // namespace

TemporalFilter make_gabor_temporal_filter() {
  return {"gabor", [](double tau, double) { return design_skewed_gaussian(tau, 1); }};
}

TemporalFilter make_skewed_gaussian_temporal_filter() {
  return {"skewed-gaussian", design_skewed_gaussian};
}

}  // namespace kinema
