#include <utility>

#include "features/projections.h"

namespace kinema {
namespace {

/// Discrete Legendre polynomials, orthogonal on n evenly spaced points:
/// P[k+1] = x P[k] - k^2 (n^2 - k^2) / (4 (4 k^2 - 1)) P[k-1], here with x in units of n.
Matrix build_polynomial_basis(int degree, int sample_count) {
  const double n = sample_count;
  return build_unit_norm_rows(degree + 1, sample_count, [&](int row, int sample) {
    const double x = (sample + 0.5) / n - 0.5;
    double previous = 0;
    double value = 1;
    for (int k = 0; k < row; ++k) {
      const double weight = k * k * (1 - k * k / (n * n)) / (4 * (4 * k * k - 1));
      previous = std::exchange(value, x * value - weight * previous);
    }
    return value;
  });
}

}  // namespace

Projection make_polynomials_projection() {
  return {"polynomials", [](int order) { return order + 1; }, build_polynomial_basis, true};
}

}  // namespace kinema
