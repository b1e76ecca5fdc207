#include "encode/compaction.h"

#include <algorithm>
#include <cmath>

#include "core/transpose.h"
#include "encode/eigenvectors.h"
#include "simd/pairwise.h"
#include "simd/vectors.h"

namespace kinema {

Matrix fit_compaction(MatrixView signatures, std::size_t dimension_count) {
  // The eigendecomposition takes cubic time, so a large set is subsampled to every n-th signature.
  constexpr std::size_t kMaxSignatureCount = 2048;
  const std::size_t row_step = (signatures.rows + kMaxSignatureCount - 1) / kMaxSignatureCount;
  const MatrixView subsample{signatures.data, signatures.rows / row_step, signatures.cols,
                             signatures.stride * row_step};

  // With S S' = U L U', the axes are the rows of L^(-1/2) U' S.
  auto [coefficients, eigenvalues] = compute_leading_eigenvectors(
      simd::compute_pairwise(simd::PairwiseMeasure::kProduct, subsample, subsample),
      std::min(dimension_count, subsample.rows));
  const auto rank = std::ranges::count_if(
      eigenvalues, [&, largest = eigenvalues[0]](float value) { return value > 1e-5F * largest; });
  Matrix axes(rank, subsample.cols);
  for (std::size_t axis = 0; axis < axes.rows(); ++axis) {
    float* destination = &axes(axis, 0);
    for (std::size_t row = 0; row < subsample.rows; ++row) {
      const float weight = coefficients(axis, row) / std::sqrt(eigenvalues[axis]);
      const float* source = subsample.row(row).data();
      for (std::size_t d = 0; d < subsample.cols; ++d) destination[d] += weight * source[d];
    }
  }
  return axes;
}

Matrix estimate_principal_axes(Matrix rows, std::size_t axis_count) {
  constexpr int kIterationCount = 2;
  constexpr auto kProduct = simd::PairwiseMeasure::kProduct;
  Matrix result(axis_count, rows.cols());
  std::vector<float> mean(rows.cols());
  for (std::size_t row = 0; row < rows.rows(); ++row)
    simd::add_scaled(1.0F / rows.rows(), rows.row(row), mean);
  for (std::size_t row = 0; row < rows.rows(); ++row) simd::add_scaled(-1, mean, rows.row(row));
  const Matrix columns = transpose_matrix(rows);

  // Surplus axes speed up the convergence of the leading ones.
  const std::size_t trial_count = std::min(axis_count + axis_count / 2, rows.rows());
  Matrix axes(0, rows.cols());
  for (std::size_t axis = 0; axis < trial_count; ++axis)
    axes.append_row(rows.row(axis * rows.rows() / trial_count));
  for (int iteration = 0; iteration <= kIterationCount && axes.rows() > 0; ++iteration) {
    if (iteration > 0)
      axes =
          simd::compute_pairwise(kProduct, simd::compute_pairwise(kProduct, axes, rows), columns);
    axes = fit_compaction(axes, axes.rows());
  }
  std::copy_n(axes.data(), std::min(axes.values().size(), result.values().size()), result.data());
  return result;
}

Matrix compact_signatures(MatrixView signatures, MatrixView axes) {
  Matrix coordinates = simd::compute_pairwise(simd::PairwiseMeasure::kProduct, signatures, axes);
  for (std::size_t row = 0; row < coordinates.rows(); ++row) {
    simd::normalise_l2(coordinates.row(row), 0);
  }
  return coordinates;
}

}  // namespace kinema
