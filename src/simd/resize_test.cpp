#include "simd/resize.h"

#include <algorithm>

#include "simd/testing.h"

namespace kinema::simd {
namespace {

/// The weight of source pixel `pixel` in target pixel `index`, along one axis.
double compute_pixel_weight(int pixel, int source_length, double start, double extent, int index,
                            int target_length) {
  const double step = extent * source_length / target_length;
  const double width = std::max(step, 1.0);
  const double centre = std::clamp(start * source_length + (index + 0.5) * step, width / 2,
                                   source_length - width / 2);
  const double overlap =
      std::min(pixel + 1.0, centre + width / 2) - std::max(pixel + 0.0, centre - width / 2);
  return std::max(overlap, 0.0) / width;
}

Image compute_reference_resize(const Image& source, Region region, IntensityTransform intensity,
                               Size size) {
  return generate_image(size, [&](int x, int y) {
    double mean = 0;
    for (int v = 0; v < source.height(); ++v) {
      const double row_weight =
          compute_pixel_weight(v, source.height(), region.top, region.height, y, size.height);
      for (int u = 0; row_weight > 0 && u < source.width(); ++u) {
        mean += source.row(v)[u] * row_weight *
                compute_pixel_weight(u, source.width(), region.left, region.width, x, size.width);
      }
    }
    return intensity.gain * mean + intensity.offset;
  });
}

TEST(Resize, FloatImageMatchesScalarReference) {
  for (const Size source_size :
       {Size{1, 1}, Size{5, 4}, Size{32, 8}, Size{94, 66}, Size{201, 20}}) {
    for (const Size target_size : kEdgeCaseSizes) {
      const Image source = make_random_image(source_size, 1);
      const Image expected = compute_reference_resize(source, {}, {2, -1}, target_size);
      run_on_all_targets([&] {
        Image target(target_size);
        resize_image(source, {2, -1}, target);
        EXPECT_LT(compute_max_abs_difference(target, expected), 1e-5);
      });
    }
  }
}

TEST(Resize, ByteImageRegionMatchesScalarReference) {
  const Size source_size{83, 41};
  Random random(2);
  std::vector<std::uint8_t> bytes(source_size.area());
  for (std::uint8_t& byte : bytes) byte = random.sample_index(256);
  const Image source =
      generate_image(source_size, [&](int x, int y) { return bytes[y * source_size.width + x]; });
  for (const Region region : {Region{}, Region{0.3, 0.55, 0.7, 0.2}}) {
    for (const Size target_size : kEdgeCaseSizes) {
      const Image expected = compute_reference_resize(source, region, {1 / 255.0F, 0}, target_size);
      run_on_all_targets([&] {
        Image target(target_size);
        resize_image({bytes.data(), source_size, source_size.width}, region, {1 / 255.0F, 0},
                     target);
        EXPECT_LT(compute_max_abs_difference(target, expected), 1e-5);
      });
    }
  }
}

}  // namespace
}  // namespace kinema::simd
