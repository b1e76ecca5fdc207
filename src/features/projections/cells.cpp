#include <algorithm>

#include "features/projections.h"

namespace kinema {
namespace {

/// Cells of equal width. A sample on a cell boundary is split between the two cells.
Matrix build_cell_basis(int cell_count, int sample_count) {
  const double width = static_cast<double>(sample_count) / cell_count;
  return build_unit_norm_rows(cell_count, sample_count, [&](int cell, double sample) {
    return std::max(0.0, std::min(sample + 1, (cell + 1) * width) - std::max(sample, cell * width));
  });
}

}  // namespace

Projection make_cells_projection() {
  return {"cells", [](int order) { return order; }, build_cell_basis, false};
}

}  // namespace kinema
