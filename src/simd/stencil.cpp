#include "simd/stencil.h"

#include <cassert>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/stencil.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

void filter_image_kernel(const Image& source, std::span<const float> x_taps,
                         std::span<const float> y_taps, Image& target) {
  const int tap_count = static_cast<int>(y_taps.size());
  const int radius = tap_count / 2;
  const int width = source.width();
  const std::ptrdiff_t stride = source.stride();
  for (int y = 0; y < source.height(); ++y) {
    const float* corner = source.row(y - radius) - radius;
    float* out = target.row(y);
    for (int x = 0; x < width; x += get_lane_count()) {
      FloatVector sum = broadcast_float(0);
      for (int row = 0; row < tap_count; ++row) {
        FloatVector row_sum = broadcast_float(0);
        for (int tap = 0; tap < tap_count; ++tap) {
          row_sum = MulAdd(broadcast_float(x_taps[tap]),
                           load_floats(corner + row * stride + x + tap), row_sum);
        }
        sum = MulAdd(broadcast_float(y_taps[row]), row_sum, sum);
      }
      store_floats(sum, out + x);
    }
  }
}

void compute_gradient_kernel(const Image& source, VectorField& derivatives) {
  const int width = source.width();
  const std::ptrdiff_t stride = source.stride();
  for (int y = 0; y < source.height(); ++y) {
    const float* in = source.row(y);
    float* dx_row = derivatives.x.row(y);
    float* dy_row = derivatives.y.row(y);
    for (int x = 0; x < width; x += get_lane_count()) {
      store_floats(
          Mul(Sub(load_floats(in + x + 1), load_floats(in + x - 1)), broadcast_float(0.5F)),
          dx_row + x);
      store_floats(Mul(Sub(load_floats(in + x + stride), load_floats(in + x - stride)),
                       broadcast_float(0.5F)),
                   dy_row + x);
    }
  }
}

void scale_and_add_ramp_kernel(Image& image, float gain, LinearRamp ramp) {
  const int width = image.width();
  const FloatVector increment = broadcast_float(ramp.per_column * get_lane_count());
  for (int y = 0; y < image.height(); ++y) {
    float* pixels = image.row(y);
    FloatVector ramp_values = MulAdd(hn::Iota(kFloatTag, 0), broadcast_float(ramp.per_column),
                                     broadcast_float(ramp.constant + ramp.per_row * y));
    for (int x = 0; x < width; x += get_lane_count(), ramp_values = Add(ramp_values, increment)) {
      store_floats(MulAdd(load_floats(pixels + x), broadcast_float(gain), ramp_values), pixels + x);
    }
  }
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

HWY_EXPORT(filter_image_kernel);
void filter_image(const Image& source, std::span<const float> x_taps, std::span<const float> y_taps,
                  Image& target) {
  assert(x_taps.size() == y_taps.size() && y_taps.size() / 2 <= Image::kMarginRows);
  target.ensure_size(source.size());
  HWY_DYNAMIC_DISPATCH(filter_image_kernel)(source, x_taps, y_taps, target);
}

HWY_EXPORT(compute_gradient_kernel);
void compute_gradient(const Image& source, VectorField& derivatives) {
  derivatives.ensure_size(source.size());
  HWY_DYNAMIC_DISPATCH(compute_gradient_kernel)(source, derivatives);
}

HWY_EXPORT(scale_and_add_ramp_kernel);
void scale_and_add_ramp(Image& image, float gain, LinearRamp ramp) {
  HWY_DYNAMIC_DISPATCH(scale_and_add_ramp_kernel)(image, gain, ramp);
}

}  // namespace kinema::simd
#endif
