#include "simd/patch_change.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/patch_change.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

/// Bilinear interpolation at a constant displacement.
struct ShiftedSampler {
  std::ptrdiff_t stride;
  std::ptrdiff_t offset;
  float x_fraction;
  float y_fraction;

  HWY_INLINE ShiftedSampler(std::ptrdiff_t row_stride, float dx, float dy)
      : stride(row_stride),
        offset(static_cast<int>(std::floor(dy)) * row_stride + static_cast<int>(std::floor(dx))),
        x_fraction(dx - std::floor(dx)),
        y_fraction(dy - std::floor(dy)) {}

  HWY_INLINE FloatVector interpolate_row(const float* pixels) const {
    const FloatVector left = load_floats(pixels);
    return MulAdd(broadcast_float(x_fraction), Sub(load_floats(pixels + 1), left), left);
  }
  HWY_INLINE FloatVector sample(const float* pixels) const {
    const FloatVector top = interpolate_row(pixels + offset);
    return MulAdd(broadcast_float(y_fraction), Sub(interpolate_row(pixels + offset + stride), top),
                  top);
  }
};

PatchChange measure_patch_change_kernel(const float* before, const float* after,
                                        std::ptrdiff_t stride, float half_dx, float half_dy) {
  const ShiftedSampler ahead(stride, half_dx, half_dy);
  const ShiftedSampler behind(stride, -half_dx, -half_dy);
  FloatVector forward = broadcast_float(0);
  FloatVector backward = forward;
  FloatVector static_error = forward;
  FloatVector signed_energy = forward;
  // Sums for the regression of the change c on the intensity i.
  FloatVector sum_c = forward;
  FloatVector sum_i = forward;
  FloatVector sum_cc = forward;
  FloatVector sum_ci = forward;
  FloatVector sum_ii = forward;
  const FloatVector origin = broadcast_float(*before + *after);  // Reduces cancellation.
  for (int y = 0; y < kPatchSide; y += 2) {
    for (int x = 0; x < kPatchSide; x += get_lane_count()) {
      const float* first = before + y * stride + x;
      const float* second = after + y * stride + x;
      const FloatVector c = Sub(load_floats(second), load_floats(first));
      const FloatVector i = Sub(Add(load_floats(second), load_floats(first)), origin);
      const FloatVector forward_error = Sub(ahead.sample(second), behind.sample(first));
      const FloatVector backward_error = Sub(behind.sample(second), ahead.sample(first));
      forward = MulAdd(Mul(Abs(c), forward_error), forward_error, forward);
      backward = MulAdd(Mul(Abs(c), backward_error), backward_error, backward);
      static_error = MulAdd(Mul(Abs(c), c), c, static_error);
      signed_energy = MulAdd(Abs(c), c, signed_energy);
      sum_c = Add(sum_c, c);
      sum_i = Add(sum_i, i);
      sum_cc = MulAdd(c, c, sum_cc);
      sum_ci = MulAdd(c, i, sum_ci);
      sum_ii = MulAdd(i, i, sum_ii);
    }
  }
  constexpr float kPixelCount = kPatchSide * kPatchSide / 2.0F;
  constexpr float kMinVariance = 1e-6F;
  const float total_c = sum_lanes(sum_c);
  const float total_i = sum_lanes(sum_i);
  const float covariance = sum_lanes(sum_ci) - total_c * total_i / kPixelCount;
  const float variance =
      std::max(sum_lanes(sum_ii) - total_i * total_i / kPixelCount, kMinVariance);
  return {sum_lanes(forward),
          sum_lanes(backward),
          sum_lanes(static_error),
          sum_lanes(sum_cc),
          sum_lanes(signed_energy),
          total_c * total_c / kPixelCount + covariance * covariance / variance};
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {
namespace {

/// Returns the patch's first index along an axis of `length`, and limits `half_shift` so that no
/// sample is more than 2 pixels outside the frame.
int fit_patch(int centre, int length, float& half_shift) {
  const int max_margin = (length - kPatchSide) / 2 + 1;
  half_shift = std::clamp<float>(half_shift, -max_margin, max_margin);
  const int margin = static_cast<int>(std::ceil(std::abs(half_shift))) - 1;
  return std::clamp(centre - kPatchSide / 2, margin, length - kPatchSide - margin);
}

}  // namespace

HWY_EXPORT(measure_patch_change_kernel);
PatchChange measure_patch_change(const Image& before, const Image& after, int x, int y, float dx,
                                 float dy) {
  assert(before.size() == after.size() && std::min(after.width(), after.height()) >= kPatchSide);
  if (!std::isfinite(dx + dy)) return {};
  float half_dx = dx / 2;
  float half_dy = dy / 2;
  const int left = fit_patch(x, before.width(), half_dx);
  const int top = fit_patch(y, before.height(), half_dy);
  return HWY_DYNAMIC_DISPATCH(measure_patch_change_kernel)(
      before.row(top) + left, after.row(top) + left, before.stride(), half_dx, half_dy);
}

}  // namespace kinema::simd
#endif
