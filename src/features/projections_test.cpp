#include "features/projections.h"

#include "core/settings.h"
#include "core/testing.h"
#include "simd/pairwise.h"

namespace kinema {
namespace {

const Projection& find_projection(std::string_view name) {
  return Settings::parse("").get_registry_entry("projection", name, list_projections());
}

TEST(Projections, AreOrthonormalOnTheSampleGrid) {
  for (const Projection& projection : list_projections()) {
    if (projection.name == "gaussian-cells") continue;  // These overlap, as SIFT's do.
    for (int order = 1; order <= 4; ++order) {
      const int function_count = projection.count_functions(order);
      Matrix identity(function_count, function_count);
      for (int row = 0; row < function_count; ++row) identity(row, row) = 1;
      for (int sample_count = function_count; sample_count <= 32; ++sample_count) {
        if (projection.name == "cells" && sample_count % function_count != 0)
          continue;  // Boundary samples overlap.
        const Matrix basis = projection.build_basis(order, sample_count);
        EXPECT_LT(
            compute_max_abs_difference(
                simd::compute_pairwise(simd::PairwiseMeasure::kProduct, basis, basis), identity),
            1e-5)
            << projection.name << " " << order << " on " << sample_count;
      }
    }
  }
}

TEST(Projections, PolynomialsMatchTabulatedValues) {
  const Matrix basis = find_projection("polynomials").build_basis(3, 5);
  const float expected[4][5] = {
      {1, 1, 1, 1, 1}, {-2, -1, 0, 1, 2}, {2, -1, -2, -1, 2}, {-1, 2, 0, -2, 1}};
  const float squared_norms[4] = {5, 10, 14, 10};
  for (int degree = 0; degree < 4; ++degree) {
    for (int x = 0; x < 5; ++x) {
      EXPECT_NEAR(basis(degree, x) * std::sqrt(squared_norms[degree]), expected[degree][x], 1e-5);
    }
  }
}

TEST(Projections, CellsSplitBoundarySample) {
  const Matrix basis = find_projection("cells").build_basis(2, 3);
  EXPECT_FLOAT_EQ(basis(0, 1), basis(0, 0) / 2);
  EXPECT_FLOAT_EQ(basis(1, 1), basis(0, 1));
  EXPECT_EQ(basis(1, 0), 0);
}

}  // namespace
}  // namespace kinema
