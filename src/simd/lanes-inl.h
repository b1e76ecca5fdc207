// The vector types that all kernels share. Included once for each instruction set.

#if defined(KINEMA_SIMD_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KINEMA_SIMD_LANES_INL_H
#undef KINEMA_SIMD_LANES_INL_H
#else
#define KINEMA_SIMD_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "core/image.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, Image::kLanes>;
using FloatVector = hn::Vec<FloatTag>;
constexpr FloatTag kFloatTag;
constexpr hn::RebindToSigned<FloatTag> kIntTag;

HWY_INLINE int get_lane_count() { return static_cast<int>(hn::Lanes(kFloatTag)); }
HWY_INLINE FloatVector broadcast_float(float value) { return hn::Set(kFloatTag, value); }
HWY_INLINE FloatVector load_floats(const float* source) { return hn::LoadU(kFloatTag, source); }
HWY_INLINE void store_floats(FloatVector values, float* target) {
  hn::StoreU(values, kFloatTag, target);
}
HWY_INLINE float sum_lanes(FloatVector values) {
  return hn::GetLane(hn::SumOfLanes(kFloatTag, values));
}

/// Calls `callback(tag, index)` for each full vector, then with 4 lanes and 1 lane for the
/// remainder.
template <class Callback>
HWY_INLINE void for_each_vector(std::size_t count, Callback callback) {
  std::size_t index = 0;
  for (; index + get_lane_count() <= count; index += get_lane_count()) callback(kFloatTag, index);
  for (; index + 4 <= count; index += 4) callback(hn::CappedTag<float, 4>(), index);
  for (; index < count; ++index) callback(hn::CappedTag<float, 1>(), index);
}

}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
