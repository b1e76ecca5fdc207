#pragma once

#include <algorithm>

#include "kinema/matrix.h"

namespace kinema {

inline Matrix transpose_matrix(MatrixView source) {
  constexpr std::size_t kBlockRows = 16;  // One cache line of each target row.
  Matrix target(source.cols, source.rows);
  for (std::size_t first = 0; first < source.rows; first += kBlockRows) {
    const std::size_t end = std::min(first + kBlockRows, source.rows);
    for (std::size_t col = 0; col < source.cols; ++col) {
      for (std::size_t row = first; row < end; ++row)
        target(col, row) = source.data[row * source.stride + col];
    }
  }
  return target;
}

}  // namespace kinema
