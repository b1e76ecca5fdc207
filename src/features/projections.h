#pragma once

#include <span>
#include <string_view>

#include "kinema/matrix.h"
#include "simd/vectors.h"

namespace kinema {

/// A family of 1-D bases. Every projection is their tensor product over x, y and time, so one
/// kernel implements all. `order` is a cell count, a degree or a number of wavelet levels.
///
/// Each is returned by `make_NAME_projection()` in projections/, and listed in CMakeLists.txt.
struct Projection {
  std::string_view name;
  /// The number of basis functions at `order`.
  int (*count_functions)(int order);
  /// One row of `sample_count` values per function. Requires sample_count >=
  /// count_functions(order).
  Matrix (*build_basis)(int order, int sample_count);
  /// Keeps only the spatial products whose total degree is at most `order`.
  bool limits_total_degree;
};

std::span<const Projection> list_projections();

/// Rows of `compute_value(row, sample)`, each scaled to unit L2 norm.
template <class ValueFunction>
Matrix build_unit_norm_rows(int row_count, int sample_count, ValueFunction compute_value) {
  Matrix basis(row_count, sample_count);
  for (int row = 0; row < row_count; ++row) {
    for (int sample = 0; sample < sample_count; ++sample) {
      basis(row, sample) = static_cast<float>(compute_value(row, sample));
    }
    simd::normalise_l2(basis.row(row), 0);
  }
  return basis;
}

}  // namespace kinema
