#include "simd/affine.h"

#include <algorithm>
#include <numeric>

#include "simd/testing.h"

namespace kinema::simd {
namespace {

TEST(AffineTransform, MatchesScalarReference) {
  for (const std::size_t row_count : {0, 1, 6, 13}) {
    for (const std::size_t output_count : {1, 16, 17, 50}) {
      const Matrix points = make_random_matrix(row_count, 7, 1);
      const Matrix weights = make_random_matrix(output_count, 7, 2);
      const std::vector<float> bias(output_count, -20);  // Below the padding's zeros.
      Matrix expected(row_count, round_up_to_lanes(output_count));
      std::vector<int> expected_indices;
      for (std::size_t r = 0; r < row_count; ++r) {
        for (std::size_t c = 0; c < output_count; ++c) {
          expected(r, c) = std::inner_product(points.row(r).begin(), points.row(r).end(),
                                              weights.row(c).begin(), bias[c]);
        }
        const auto scores = expected.row(r).first(output_count);
        expected_indices.push_back(std::ranges::max_element(scores) - scores.begin());
      }
      run_on_all_targets([&] {
        const AffineTransform affine(weights, bias);
        EXPECT_LT(compute_max_abs_difference(affine.apply(points), expected), 1e-4);
        std::vector<int> max_indices(row_count);
        std::vector<float> max_values(row_count);
        affine.find_max_outputs(points, max_indices, max_values);
        EXPECT_EQ(max_indices, expected_indices);
        for (std::size_t r = 0; r < row_count; ++r)
          EXPECT_NEAR(max_values[r], expected(r, expected_indices[r]), 1e-4);
      });
    }
  }
}

}  // namespace
}  // namespace kinema::simd
