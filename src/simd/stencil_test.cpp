#include "simd/stencil.h"

#include "simd/testing.h"

namespace kinema::simd {
namespace {

TEST(AlphaMask, FilterMatchesScalarReference) {
  const std::vector<float> x_taps = {-1, -2, 0, 3, 1};
  const std::vector<float> y_taps = {1, 2, 3, 4, 5};
  for (const Size size : kEdgeCaseSizes) {
    const Image source = make_random_image(size, 1);
    const Image expected = generate_image(size, [&](int x, int y) {
      double sum = 0;
      for (int v = 0; v < 5; ++v) {
        for (int u = 0; u < 5; ++u) sum += y_taps[v] * x_taps[u] * source.row(y + v - 2)[x + u - 2];
      }
      return sum;
    });
    run_on_all_targets([&] {
      Image target;
      filter_image(source, x_taps, y_taps, target);
      EXPECT_LT(compute_max_abs_difference(target, expected), 1e-4);
    });
  }
}

TEST(AlphaMask, GradientMatchesScalarReference) {
  for (const Size size : kEdgeCaseSizes) {
    const Image source = make_random_image(size, 2);
    const Image dx = generate_image(
        size, [&](int x, int y) { return (source.row(y)[x + 1] - source.row(y)[x - 1]) / 2; });
    const Image dy = generate_image(
        size, [&](int x, int y) { return (source.row(y + 1)[x] - source.row(y - 1)[x]) / 2; });
    run_on_all_targets([&] {
      VectorField derivatives;
      compute_gradient(source, derivatives);
      EXPECT_EQ(compute_max_abs_difference(derivatives.x, dx), 0);
      EXPECT_EQ(compute_max_abs_difference(derivatives.y, dy), 0);
    });
  }
}

TEST(AlphaMask, RampMatchesScalarReference) {
  for (const Size size : kEdgeCaseSizes) {
    const Image source = make_random_image(size, 3);
    const Image expected = generate_image(
        size, [&](int x, int y) { return 2 * source.row(y)[x] + 1 + 0.5 * x - 0.25 * y; });
    run_on_all_targets([&] {
      Image image = source.clone();
      scale_and_add_ramp(image, 2, {1, 0.5, -0.25});
      EXPECT_LT(compute_max_abs_difference(image, expected), 1e-5);
    });
  }
}

}  // namespace
}  // namespace kinema::simd
