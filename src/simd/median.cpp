#include "simd/median.h"

#include <bit>
#include <cassert>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/median.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

/// Non-negative floats have the same order as their bit patterns, so the median is found bit by bit
/// by counting, which unlike partitioning has no branch to mispredict.
float compute_median_kernel(std::span<const float> values) {
  const std::size_t vectorised_count = values.size() - values.size() % get_lane_count();
  std::uint32_t median_bits = 0;
  for (std::uint32_t bit = 1U << 30; bit != 0; bit >>= 1) {
    const auto candidate = std::bit_cast<float>(median_bits | bit);
    std::size_t below_count = 0;
    for (std::size_t index = 0; index < vectorised_count; index += get_lane_count()) {
      below_count +=
          CountTrue(kFloatTag, Lt(load_floats(&values[index]), broadcast_float(candidate)));
    }
    for (const float value : values.subspan(vectorised_count))
      below_count += value < candidate ? 1 : 0;
    median_bits |= below_count <= (values.size() - 1) / 2 ? bit : 0;
  }
  return std::bit_cast<float>(median_bits);
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

HWY_EXPORT(compute_median_kernel);
float compute_median(std::span<const float> values) {
  assert(!values.empty());
  return HWY_DYNAMIC_DISPATCH(compute_median_kernel)(values);
}

}  // namespace kinema::simd
#endif
