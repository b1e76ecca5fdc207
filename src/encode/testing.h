#pragma once

#include "core/testing.h"

namespace kinema {

/// Point i is row i % centres.rows() of `centres` plus noise with standard deviation `deviation` in
/// each dimension.
inline Matrix make_clustered_points(const Matrix& centres, std::size_t point_count, float deviation,
                                    std::uint64_t seed) {
  Matrix points = make_random_matrix(point_count, centres.cols(), seed);
  for (std::size_t row = 0; row < point_count; ++row) {
    for (std::size_t d = 0; d < centres.cols(); ++d) {
      points(row, d) = centres(row % centres.rows(), d) + deviation * points(row, d);
    }
  }
  return points;
}

}  // namespace kinema
