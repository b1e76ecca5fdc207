#include "motion/temporal_filters/design.h"

namespace kinema {
namespace {

QuadraturePair design_poisson(double tau, double /*skew*/) {
  return design_causal_filter(tau, [&](int t) {
    double probability = std::exp(-tau);
    for (int count = 1; count <= t; ++count) probability *= tau / count;
    return probability * evaluate_carrier(t, tau);
  });
}

}  // namespace

TemporalFilter make_poisson_temporal_filter() { return {"poisson", design_poisson}; }

}  // namespace kinema
