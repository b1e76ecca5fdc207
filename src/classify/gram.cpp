#include "classify/gram.h"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace kinema {

Matrix compute_gram_matrix(simd::PairwiseMeasure measure, MatrixView rows) {
  constexpr std::size_t kBlockSize = 96;
  const std::size_t block_count = (rows.rows + kBlockSize - 1) / kBlockSize;
  Matrix gram(rows.rows, rows.rows);
  const auto get_block = [&](std::size_t first_row) {
    return rows.slice_rows(first_row, std::min(kBlockSize, rows.rows - first_row));
  };
  tbb::parallel_for(std::size_t{0}, block_count * block_count, [&](std::size_t index) {
    const std::size_t top = index / block_count * kBlockSize;
    const std::size_t left = index % block_count * kBlockSize;
    if (left < top) return;
    const Matrix block = simd::compute_pairwise(measure, get_block(top), get_block(left));
    for (std::size_t i = 0; i < block.rows(); ++i) {
      for (std::size_t j = 0; j < block.cols(); ++j) {
        gram(top + i, left + j) = gram(left + j, top + i) = block(i, j);
      }
    }
  });
  return gram;
}

std::vector<float> compute_row_measures(simd::PairwiseMeasure measure, std::span<const float> query,
                                        MatrixView rows) {
  const Matrix result = simd::compute_pairwise(measure, view_as_row(query), rows);
  return {result.values().begin(), result.values().end()};
}

}  // namespace kinema
