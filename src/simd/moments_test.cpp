#include "simd/moments.h"

#include "simd/testing.h"

namespace kinema::simd {
namespace {

const std::vector<int> kWordIndices = {2, 0, 2, 1, 2};

TEST(Moments, SoftSumsMatchScalarReference) {
  for (const std::size_t word_count : {1, 16, 21}) {
    const Matrix points = make_random_matrix(9, 32, 1);
    Matrix scores = make_random_matrix(9, 32, 2);
    for (float& score : scores.values()) score = 5 * score - 300;
    Matrix expected(word_count, 32);
    double expected_likelihood = 0;
    for (std::size_t p = 0; p < 9; ++p) {
      double total = 0;
      for (std::size_t w = 0; w < word_count; ++w) total += std::exp(double{scores(p, w)});
      expected_likelihood += std::log(total);
      for (std::size_t w = 0; w < word_count; ++w) {
        for (int c = 0; c < 32; ++c) {
          expected(w, c) += std::exp(double{scores(p, w)}) / total * points(p, c);
        }
      }
    }
    run_on_all_targets([&] {
      Matrix sums(word_count, 32);
      Matrix scratch = scores;
      EXPECT_NEAR(add_soft_assignments(points, scratch, word_count, sums.values()),
                  expected_likelihood, 1e-3);
      EXPECT_LT(compute_max_abs_difference(sums, expected), 1e-4);
    });
  }
}

TEST(Moments, HardSumsMatchScalarReference) {
  const Matrix points = make_random_matrix(kWordIndices.size(), 32, 1);
  Matrix expected(3, 32);
  for (std::size_t p = 0; p < kWordIndices.size(); ++p) {
    for (int c = 0; c < 32; ++c) expected(kWordIndices[p], c) += points(p, c);
  }
  run_on_all_targets([&] {
    Matrix sums(3, 32);
    add_hard_assignments(points, kWordIndices, sums.values());
    EXPECT_EQ(sums, expected);
  });
}

TEST(Moments, ResidualsMatchScalarReference) {
  constexpr int kDimension = 21;
  const Matrix points = make_random_matrix(kWordIndices.size(), kDimension, 1);
  const Matrix centres = make_random_matrix(3, kDimension, 2);
  Matrix expected(3, 32);
  for (std::size_t p = 0; p < kWordIndices.size(); ++p) {
    for (int c = 0; c < kDimension; ++c)
      expected(kWordIndices[p], c) += points(p, c) - centres(kWordIndices[p], c);
    ++expected(kWordIndices[p], kDimension);
  }
  run_on_all_targets([&] {
    Matrix sums(3, 32);
    add_residuals(points, centres, kWordIndices, sums.values());
    EXPECT_EQ(sums, expected);
  });
}

TEST(Moments, OuterProductsMatchScalarReference) {
  constexpr int kDimension = 19;
  const Matrix points = make_random_matrix(kWordIndices.size(), kDimension, 1);
  const Matrix centres = make_random_matrix(4, kDimension, 2);
  const auto compute_residual = [&](std::size_t p, int c) {
    return points(p, c) - centres(kWordIndices[p], c);
  };
  Matrix expected(3 * kDimension, 32);
  for (std::size_t p = 0; p < kWordIndices.size(); ++p) {
    for (int r = 0; r < kDimension; ++r) {
      for (int c = r; c < kDimension; ++c) {
        expected(kWordIndices[p] * kDimension + r, c) +=
            compute_residual(p, r) * compute_residual(p, c);
      }
    }
  }
  run_on_all_targets([&] {
    Matrix sums(3 * kDimension, 32);
    add_outer_products(points, centres, kWordIndices, sums.values());
    for (int r = 0; r < 3 * kDimension; ++r) {
      for (int c = r % kDimension; c < kDimension; ++c)
        ASSERT_NEAR(sums(r, c), expected(r, c), 1e-5);
    }
  });
}

}  // namespace
}  // namespace kinema::simd
