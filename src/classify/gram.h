#pragma once

#include "simd/pairwise.h"

namespace kinema {

/// Maximum row count of a Gram matrix: 340 MB including LIBSVM's copy.
constexpr std::size_t kMaxGramRows = 4096;

inline MatrixView view_as_row(std::span<const float> values) {
  return {values.data(), 1, values.size(), values.size()};
}

/// Returns `measure` for every pair of `rows`.
Matrix compute_gram_matrix(simd::PairwiseMeasure measure, MatrixView rows);

/// Returns `measure` between `query` and each of `rows`.
std::vector<float> compute_row_measures(simd::PairwiseMeasure measure, std::span<const float> query,
                                        MatrixView rows);

}  // namespace kinema
