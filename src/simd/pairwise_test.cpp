#include "simd/pairwise.h"

#include "simd/testing.h"

namespace kinema::simd {
namespace {

constexpr PairwiseMeasure kMeasures[] = {
    PairwiseMeasure::kProduct, PairwiseMeasure::kSquaredEuclidean, PairwiseMeasure::kManhattan,
    PairwiseMeasure::kChiSquared, PairwiseMeasure::kIntersection};

double compute_reference_term(PairwiseMeasure measure, double x, double y) {
  switch (measure) {
    case PairwiseMeasure::kProduct:
      return x * y;
    case PairwiseMeasure::kSquaredEuclidean:
      return (x - y) * (x - y);
    case PairwiseMeasure::kManhattan:
      return std::abs(x - y);
    case PairwiseMeasure::kChiSquared:
      return x == y ? 0 : (x - y) * (x - y) / (std::abs(x) + std::abs(y));
    case PairwiseMeasure::kIntersection:
      return x * y > 0 ? std::min(std::abs(x), std::abs(y)) : 0;
  }
  return NAN;
}

Matrix compute_reference_pairwise(PairwiseMeasure measure, const Matrix& a, const Matrix& b) {
  Matrix out(a.rows(), b.rows());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < b.rows(); ++j) {
      double sum = 0;
      for (std::size_t c = 0; c < a.cols(); ++c)
        sum += compute_reference_term(measure, a(i, c), b(j, c));
      out(i, j) = static_cast<float>(sum);
    }
  }
  return out;
}

TEST(Pairwise, MatchesScalarReference) {
  for (const std::size_t column_count : {1, 16, 37, 2100}) {
    Matrix a = make_random_matrix(6, column_count, 1);
    Matrix b = make_random_matrix(9, column_count, 2);
    a(0, 0) = b(0, 0) = 0;
    for (const PairwiseMeasure measure : kMeasures) {
      const Matrix expected = compute_reference_pairwise(measure, a, b);
      run_on_all_targets([&] {
        EXPECT_LT(compute_max_abs_difference(compute_pairwise(measure, a, b), expected),
                  5e-6 * column_count);
      });
    }
  }
}

TEST(Pairwise, PairResultIsIndependentOfOtherRows) {
  const Matrix rows = make_random_matrix(9, 1100, 3);
  for (const PairwiseMeasure measure : kMeasures) {
    run_on_all_targets([&] {
      const Matrix single_pair =
          compute_pairwise(measure, rows.view().slice_rows(1, 1), rows.view().slice_rows(2, 1));
      EXPECT_EQ(single_pair(0, 0), compute_pairwise(measure, rows, rows)(1, 2));
    });
  }
}

}  // namespace
}  // namespace kinema::simd
