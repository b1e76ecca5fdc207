#pragma once

// Helper functions for temporal filter design.

#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <vector>

#include "motion/temporal_filter.h"

namespace kinema {

/// An even tap as its real part, and an odd one as its imaginary part.
using QuadratureTap = std::complex<double>;

/// Removes the DC component of `taps` by subtracting a multiple of their envelope, which preserves
/// the support, and scales them to unit norm.
QuadraturePair normalise_quadrature_taps(std::vector<QuadratureTap> taps);

/// Samples `compute_tap(t)` at lags 0 to 6 `tau`, and normalises. The second half is tapered: an
/// abruptly truncated tail would cause a spurious second response to each event.
QuadraturePair design_causal_filter(double tau,
                                    const std::function<QuadratureTap(int)>& compute_tap);

/// Half a cycle every `tau` frames.
inline QuadratureTap evaluate_carrier(double t, double tau) {
  return std::polar(1.0, std::numbers::pi * t / tau);
}

}  // namespace kinema
