#include "motion/temporal_filters/design.h"

namespace kinema {
namespace {

QuadraturePair design_scale_derivative(double tau, double /*skew*/) {
  return design_causal_filter(tau, [&](double t) {
    return t == 0 ? 0
                  : std::pow(t, -1.5) * std::exp(-tau * tau / (4 * t)) * evaluate_carrier(t, tau);
  });
}

}  // namespace

TemporalFilter make_scale_derivative_temporal_filter() {
  return {"scale-derivative", design_scale_derivative};
}

}  // namespace kinema
