#include "simd/temporal.h"

#include <array>
#include <cassert>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/temporal.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

/// Rows summed at once, to hide the latency of dependent additions. The last block of rows extends
/// into the image margin.
constexpr int kBlockRowCount = Image::kMarginRows;

/// Stores `combine_sums(sums)`, where sums[f] is the response to the taps of filter f.
template <int kFilterCount, class Combiner>
HWY_INLINE void apply_temporal_filters(FrameSpan frames,
                                       std::array<const float*, kFilterCount> taps, Image& target,
                                       Combiner combine_sums) {
  const std::ptrdiff_t stride = target.stride();
  for (int y = 0; y < target.height(); y += kBlockRowCount) {
    for (int x = 0; x < target.width(); x += get_lane_count()) {
      FloatVector sums[kBlockRowCount][kFilterCount];
#pragma GCC unroll 8
      for (int index = 0; index < kBlockRowCount * kFilterCount; ++index)
        sums[index % kBlockRowCount][index / kBlockRowCount] = broadcast_float(0);
      for (std::size_t lag = 0; lag < frames.size(); ++lag) {
        const float* pixels = frames[lag]->row(0) + y * stride + x;
#pragma GCC unroll 8
        for (int index = 0; index < kBlockRowCount * kFilterCount; ++index) {
          FloatVector& sum = sums[index % kBlockRowCount][index / kBlockRowCount];
          sum = MulAdd(broadcast_float(taps[index / kBlockRowCount][lag]),
                       load_floats(pixels + index % kBlockRowCount * stride), sum);
        }
      }
#pragma GCC unroll 8
      for (int row = 0; row < kBlockRowCount; ++row)
        store_floats(combine_sums(sums[row]), target.row(y + row) + x);
    }
  }
}

void blend_frames_kernel(FrameSpan frames, const float* taps, Image& target) {
  apply_temporal_filters<1>(frames, {taps}, target,
                            [](const FloatVector* sums) HWY_ATTR { return sums[0]; });
}

void compute_quadrature_energy_kernel(FrameSpan frames, const float* even, const float* odd,
                                      Image& target) {
  apply_temporal_filters<2>(frames, {even, odd}, target, [](const FloatVector* sums) HWY_ATTR {
    return MulAdd(sums[0], sums[0], Mul(sums[1], sums[1]));
  });
}

HWY_INLINE FloatVector compute_max_3x1(const float* centre) {
  return Max(Max(load_floats(centre - 1), load_floats(centre + 1)), load_floats(centre));
}

HWY_INLINE FloatVector compute_max_3x3(const float* centre, std::ptrdiff_t stride) {
  return Max(Max(compute_max_3x1(centre - stride), compute_max_3x1(centre + stride)),
             compute_max_3x1(centre));
}

std::vector<PixelPosition> find_local_maxima_kernel(const Image& before, const Image& current,
                                                    const Image& after, int border) {
  std::vector<PixelPosition> maxima;
  const std::ptrdiff_t stride = current.stride();
  const int end = current.width() - border;
  for (int y = border; y < current.height() - border; ++y) {
    for (int x = 0; x < end; x += get_lane_count()) {
      const float* centre = current.row(y) + x;
      const FloatVector value = load_floats(centre);
      auto is_maximum =
          And(Gt(value, Max(load_floats(centre - 1), compute_max_3x1(centre - stride))),
              Ge(value, Max(load_floats(centre + 1), compute_max_3x1(centre + stride))));
      if (AllFalse(kFloatTag, is_maximum)) continue;
      is_maximum = And(is_maximum, And(Gt(value, compute_max_3x3(before.row(y) + x, stride)),
                                       Ge(value, compute_max_3x3(after.row(y) + x, stride))));
      for (int lane = 0; (lane = static_cast<int>(FindFirstTrue(kFloatTag, is_maximum))) >= 0;) {
        if (x + lane >= border && x + lane < end) maxima.push_back({x + lane, y});
        is_maximum = AndNot(FirstN(kFloatTag, lane + 1), is_maximum);
      }
    }
  }
  return maxima;
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

HWY_EXPORT(blend_frames_kernel);
void blend_frames(FrameSpan frames, std::span<const float> taps, Image& target) {
  assert(frames.size() == taps.size());
  target.ensure_size(frames.front()->size());
  HWY_DYNAMIC_DISPATCH(blend_frames_kernel)(frames, taps.data(), target);
}

HWY_EXPORT(compute_quadrature_energy_kernel);
void compute_quadrature_energy(FrameSpan frames, std::span<const float> even,
                               std::span<const float> odd, Image& target) {
  assert(frames.size() == even.size() && frames.size() == odd.size());
  target.ensure_size(frames.front()->size());
  HWY_DYNAMIC_DISPATCH(compute_quadrature_energy_kernel)(frames, even.data(), odd.data(), target);
}

HWY_EXPORT(find_local_maxima_kernel);
std::vector<PixelPosition> find_local_maxima(const Image& before, const Image& current,
                                             const Image& after, int border) {
  assert(border >= 1);
  return HWY_DYNAMIC_DISPATCH(find_local_maxima_kernel)(before, current, after, border);
}

}  // namespace kinema::simd
#endif
