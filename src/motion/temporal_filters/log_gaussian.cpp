#include "motion/temporal_filters/design.h"

namespace kinema {
namespace {

QuadraturePair design_log_gaussian(double tau, double /*skew*/) {
  constexpr double kWidth = 0.5;  // In log time. The thesis's tau makes the envelope nearly flat.
  return design_causal_filter(tau, [&](double t) {
    return t == 0
               ? 0
               : std::exp(-std::pow(std::log(t / tau) / kWidth, 2) / 2) * evaluate_carrier(t, tau);
  });
}

}  // namespace

TemporalFilter make_log_gaussian_temporal_filter() { return {"log-gaussian", design_log_gaussian}; }

}  // namespace kinema
