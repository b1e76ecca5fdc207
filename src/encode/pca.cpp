#include "encode/pca.h"

#include "encode/block_sums.h"
#include "encode/eigenvectors.h"
#include "simd/pairwise.h"

namespace kinema {

Pca fit_pca(MatrixView points, std::size_t max_axis_count) {
  assert(points.rows > 0);
  const std::size_t column_count = points.cols;
  const float inverse_row_count = 1.0F / static_cast<float>(points.rows);

  std::vector<float> mean =
      sum_in_blocks(points, column_count, [](MatrixView rows, std::span<float> sums) {
        for (std::size_t row = 0; row < rows.rows; ++row) simd::add_elements(rows.row(row), sums);
      });
  for (float& value : mean) value *= inverse_row_count;

  std::vector<float> covariance = sum_in_blocks(
      points, column_count * column_count, [&](MatrixView rows, std::span<float> sums) {
        Matrix columns(column_count, rows.rows);
        for (std::size_t row = 0; row < rows.rows; ++row) {
          for (std::size_t d = 0; d < column_count; ++d)
            columns(d, row) = rows.row(row)[d] - mean[d];
        }
        simd::add_elements(
            simd::compute_pairwise(simd::PairwiseMeasure::kProduct, columns, columns).values(),
            sums);
      });
  for (float& value : covariance) value *= inverse_row_count;

  auto [axes, variances] =
      compute_leading_eigenvectors({covariance.data(), column_count, column_count, column_count},
                                   std::min(max_axis_count, column_count));
  return {std::move(mean), std::move(axes), std::move(variances)};
}

}  // namespace kinema
