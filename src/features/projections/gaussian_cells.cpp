#include <algorithm>
#include <cmath>

#include "features/projections.h"

namespace kinema {
namespace {

/// SIFT's basis: linearly interpolated cells, weighted by a Gaussian with sigma of half the window.
Matrix build_gaussian_cell_basis(int cell_count, int sample_count) {
  Matrix basis(cell_count, sample_count);
  for (int cell = 0; cell < cell_count; ++cell) {
    for (int sample = 0; sample < sample_count; ++sample) {
      const double position = (sample + 0.5) / sample_count;
      const double cell_weight = std::max(1 - std::abs(position * cell_count - cell - 0.5), 0.0);
      basis(cell, sample) =
          static_cast<float>(cell_weight * std::exp(-2 * std::pow(position - 0.5, 2)) *
                             std::sqrt(static_cast<double>(cell_count) / sample_count));
    }
  }
  return basis;
}

}  // namespace

Projection make_gaussian_cells_projection() {
  return {"gaussian-cells", [](int order) { return order; }, build_gaussian_cell_basis, false};
}

}  // namespace kinema
