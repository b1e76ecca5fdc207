#include "motion/temporal_filters/design.h"

namespace kinema {
namespace {

/// sin(u) / u and its Hilbert transform, for u = pi (t - tau) / time_scale.
QuadraturePair design_sinc_pair(double tau, double time_scale) {
  return design_causal_filter(tau, [&](double t) {
    const double u = std::numbers::pi * (t - tau) / time_scale;
    return u == 0 ? 1 : QuadratureTap(std::sin(u), 1 - std::cos(u)) / u;
  });
}

}  // namespace

TemporalFilter make_sinc_temporal_filter() {
  return {"sinc", [](double tau, double) { return design_sinc_pair(tau, 1); }};
}

TemporalFilter make_scaled_sinc_temporal_filter() {
  return {"scaled-sinc", [](double tau, double) { return design_sinc_pair(tau, tau); }};
}

}  // namespace kinema
