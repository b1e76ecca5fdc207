#include "temporal/ridge.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "classify/gram.h"
#include "core/transpose.h"
#include "simd/pairwise.h"
#include "simd/vectors.h"

namespace kinema {

NormalEquations::NormalEquations(std::size_t input_count, std::size_t target_count)
    : input_count_(input_count),
      pending_rows_(0, input_count + target_count),
      products_(input_count + target_count, input_count + target_count) {}

void NormalEquations::add_row(std::span<const float> inputs, std::span<const float> targets,
                              float weight) {
  constexpr std::size_t kBatchRowCount = 1200;
  std::vector<float> row(pending_rows_.cols());
  simd::add_scaled(std::sqrt(weight), inputs, std::span(row).first(input_count_));
  simd::add_scaled(std::sqrt(weight), targets, std::span(row).subspan(input_count_));
  pending_rows_.append_row(row);
  if (pending_rows_.rows() == kBatchRowCount) flush_rows();
}

void NormalEquations::flush_rows() {
  if (pending_rows_.rows() == 0) return;
  simd::add_elements(
      compute_gram_matrix(simd::PairwiseMeasure::kProduct, transpose_matrix(pending_rows_))
          .values(),
      products_.values());
  pending_rows_ = Matrix(0, pending_rows_.cols());
}

void NormalEquations::add_equations(const NormalEquations& other) {
  simd::add_elements(other.products_.values(), products_.values());
}

RidgeSolution::RidgeSolution(NormalEquations equations, float lambda)
    : input_count_(equations.input_count_), factor_(std::move(equations.products_)) {
  // Left-looking and blocked, so that nearly all the work is in the vectorised products.
  constexpr std::size_t kBlockSize = 64;
  constexpr auto kProduct = simd::PairwiseMeasure::kProduct;
  using RowMajorMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  for (std::size_t input = 0; input < input_count_; ++input) {
    // The relative term keeps the matrix positive definite under rounding, however many rows it
    // sums.
    factor_(input, input) = factor_(input, input) * (1 + 1e-4F) + (input == 0 ? 1e-3F : lambda);
  }
  for (std::size_t first = 0; first < input_count_; first += kBlockSize) {
    const std::size_t size = std::min(kBlockSize, input_count_ - first);
    const MatrixView rows = factor_.view().slice_rows(first, factor_.rows() - first);
    Matrix panel(rows.slice_cols(first, size));
    const MatrixView factored = rows.slice_cols(0, first);
    simd::add_scaled(
        -1, simd::compute_pairwise(kProduct, factored, factored.slice_rows(0, size)).values(),
        panel.values());
    Matrix inverse(size, size);
    RowMajorMatrix::Map(inverse.data(), size, size) =
        RowMajorMatrix::Map(panel.data(), size, size)
            .llt()
            .matrixL()
            .solve(RowMajorMatrix::Identity(size, size));
    panel = simd::compute_pairwise(kProduct, panel, inverse);
    for (std::size_t row = 0; row < panel.rows(); ++row)
      std::ranges::copy(panel.row(row), &factor_(first + row, first));
  }
}

Matrix RidgeSolution::compute_weights(std::span<const float> input_factors,
                                      std::size_t target_count) const {
  Matrix weights(target_count, input_count_);
  for (std::size_t target = 0; target < target_count; ++target) {
    std::ranges::transform(input_factors, factor_.row(input_count_ + target),
                           weights.row(target).begin(), std::multiplies());
  }
  for (std::size_t input = input_count_; input-- > 0;) {
    for (std::size_t target = 0; target < target_count; ++target) {
      const float weight = weights(target, input) /= factor_(input, input);
      if (weight != 0)
        simd::add_scaled(-weight, factor_.row(input).first(input),
                         weights.row(target).first(input));
    }
  }
  return weights;
}

}  // namespace kinema
