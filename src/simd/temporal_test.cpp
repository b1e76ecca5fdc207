#include "simd/temporal.h"

#include "simd/testing.h"

namespace kinema::simd {
namespace {

TEST(Temporal, BlendAndEnergyMatchScalarReference) {
  const std::vector<float> even = {0.5F, -1, 0.25F};
  const std::vector<float> odd = {-0.3F, 0.1F, 0.7F};
  for (const Size size : kEdgeCaseSizes) {
    const Image images[] = {make_random_image(size, 1), make_random_image(size, 2),
                            make_random_image(size, 3)};
    const std::vector<const Image*> frames = {&images[0], &images[1], &images[2]};
    const auto compute_reference_blend = [&](const std::vector<float>& taps, int x, int y) {
      double sum = 0;
      for (int lag = 0; lag < 3; ++lag) sum += taps[lag] * images[lag].row(y)[x];
      return sum;
    };
    const Image expected_blend =
        generate_image(size, [&](int x, int y) { return compute_reference_blend(even, x, y); });
    const Image expected_energy = generate_image(size, [&](int x, int y) {
      return std::pow(compute_reference_blend(even, x, y), 2) +
             std::pow(compute_reference_blend(odd, x, y), 2);
    });
    run_on_all_targets([&] {
      Image target;
      blend_frames(frames, even, target);
      EXPECT_LT(compute_max_abs_difference(target, expected_blend), 1e-6);
      compute_quadrature_energy(frames, even, odd, target);
      EXPECT_LT(compute_max_abs_difference(target, expected_energy), 1e-6);
    });
  }
}

std::vector<PixelPosition> find_reference_maxima(const Image* images, int border) {
  std::vector<PixelPosition> maxima;
  for (int y = border; y < images->height() - border; ++y) {
    for (int x = border; x < images->width() - border; ++x) {
      bool is_maximum = true;
      for (int neighbour_index = 0; neighbour_index < 27; ++neighbour_index) {
        const float other = images[neighbour_index / 9].row(y + neighbour_index / 3 % 3 -
                                                            1)[x + neighbour_index % 3 - 1];
        is_maximum = is_maximum && (neighbour_index < 13 ? images[1].row(y)[x] > other
                                                         : images[1].row(y)[x] >= other);
      }
      if (is_maximum) maxima.push_back({x, y});
    }
  }
  return maxima;
}

TEST(Temporal, MaximaMatchScalarReferenceWithTies) {
  for (const Size size : kEdgeCaseSizes) {
    Random random(1);
    const auto make_quantised_image = [&] {
      return generate_image(size, [&](int, int) { return random.sample_index(12); });
    };
    const Image images[] = {make_quantised_image(), make_quantised_image(), make_quantised_image()};
    for (const int border : {1, 3}) {
      run_on_all_targets([&] {
        EXPECT_EQ(find_local_maxima(images[0], images[1], images[2], border),
                  find_reference_maxima(images, border));
      });
    }
  }
}

}  // namespace
}  // namespace kinema::simd
