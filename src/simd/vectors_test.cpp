#include "simd/vectors.h"

#include "simd/testing.h"

namespace kinema::simd {
namespace {

/// Compares `kernel`, run in place, with `reference(value, l1, l2)` on each value.
template <class Kernel, class Reference>
void expect_elements_match_reference(Kernel kernel, Reference reference) {
  for (const std::size_t size : {1, 4, 16, 23, 100}) {
    const Matrix input = make_random_matrix(1, size, size);
    double l1 = 0;
    double sum_of_squares = 0;
    for (const float value : input.values()) {
      l1 += std::abs(value);
      sum_of_squares += value * value;
    }
    Matrix expected = input;
    for (float& value : expected.values()) value = reference(value, l1, std::sqrt(sum_of_squares));
    run_on_all_targets([&] {
      Matrix values = input;
      kernel(values.values());
      EXPECT_LT(compute_max_abs_difference(values, expected), 1e-5);
    });
  }
}

TEST(Vectors, Add) {
  expect_elements_match_reference([](std::span<float> v) { add_elements(v, v); },
                                  [](double v, double, double) { return 2 * v; });
}

TEST(Vectors, AddScaled) {
  expect_elements_match_reference([](std::span<float> v) { add_scaled(-3, v, v); },
                                  [](double v, double, double) { return -2 * v; });
}

TEST(Vectors, Square) {
  expect_elements_match_reference([](std::span<float> v) { square_elements(v, v); },
                                  [](double v, double, double) { return v * v; });
}

TEST(Vectors, NormaliseRoot) {
  expect_elements_match_reference([](std::span<float> v) { normalise_root(v, 0.5); },
                                  [](double v, double l1, double) {
                                    return std::copysign(std::sqrt(std::abs(v) / (l1 + 0.5)), v);
                                  });
}

TEST(Vectors, NormaliseL2) {
  expect_elements_match_reference([](std::span<float> v) { normalise_l2(v, 0.5); },
                                  [](double v, double, double l2) { return v / (l2 + 0.5); });
}

TEST(Vectors, QuantisingRoundsToTheNearestStep) {
  expect_elements_match_reference(
      [](std::span<float> v) {
        for (float& value : v) value /= 8;
        std::vector<std::int8_t> quantised(v.size());
        quantise_values(v, quantised.data());
        dequantise_values(quantised.data(), v);
      },
      [](double v, double, double) { return std::round(v / 8 * 127) / 127; });
}

TEST(Vectors, NormalisationPreservesZeroVector) {
  std::vector<float> zeros(5);
  normalise_root(zeros, 0);
  normalise_l2(zeros, 0);
  EXPECT_THAT(zeros, testing::Each(0));
}

}  // namespace
}  // namespace kinema::simd
