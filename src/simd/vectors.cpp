#include "simd/vectors.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/vectors.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

constexpr float kQuantisationScale = 127;

template <class TermFunction>
HWY_INLINE float sum_terms(std::span<const float> values, TermFunction compute_term) {
  FloatVector vector_sum = broadcast_float(0);
  float remainder_sum = 0;
  for_each_vector(values.size(), [&]<class Tag>(Tag tag, std::size_t i) HWY_ATTR {
    const auto terms = compute_term(LoadU(tag, &values[i]));
    if constexpr (std::is_same_v<Tag, FloatTag>) {
      vector_sum = Add(vector_sum, terms);
    } else {
      remainder_sum += GetLane(SumOfLanes(tag, terms));
    }
  });
  return sum_lanes(vector_sum) + remainder_sum;
}

void add_elements_kernel(std::span<const float> source, std::span<float> target) {
  for_each_vector(target.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    StoreU(Add(LoadU(tag, &source[i]), LoadU(tag, &target[i])), tag, &target[i]);
  });
}

void add_scaled_kernel(float factor, std::span<const float> source, std::span<float> target) {
  for_each_vector(target.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    StoreU(MulAdd(Set(tag, factor), LoadU(tag, &source[i]), LoadU(tag, &target[i])), tag,
           &target[i]);
  });
}

void square_elements_kernel(std::span<const float> source, std::span<float> target) {
  for_each_vector(target.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    StoreU(Mul(LoadU(tag, &source[i]), LoadU(tag, &source[i])), tag, &target[i]);
  });
}

float normalise_root_kernel(std::span<float> values, float epsilon) {
  const float norm = sum_terms(values, [](auto value) HWY_ATTR { return Abs(value); });
  const float scale = norm > 0 ? 1 / (norm + epsilon) : 0;
  for_each_vector(values.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    const auto value = LoadU(tag, &values[i]);
    StoreU(CopySignToAbs(Sqrt(Mul(Abs(value), Set(tag, scale))), value), tag, &values[i]);
  });
  return norm;
}

float normalise_l2_kernel(std::span<float> values, float epsilon) {
  const float norm =
      std::sqrt(sum_terms(values, [](auto value) HWY_ATTR { return Mul(value, value); }));
  const float scale = norm > 0 ? 1 / (norm + epsilon) : 0;
  for_each_vector(values.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    StoreU(Mul(LoadU(tag, &values[i]), Set(tag, scale)), tag, &values[i]);
  });
  return norm;
}

void quantise_values_kernel(std::span<const float> source, std::int8_t* target) {
  for_each_vector(source.size(), [&]<class Tag>(Tag tag, std::size_t i) HWY_ATTR {
    const hn::Rebind<std::int8_t, Tag> bytes;
    StoreU(DemoteTo(bytes, NearestInt(Mul(LoadU(tag, &source[i]), Set(tag, kQuantisationScale)))),
           bytes, target + i);
  });
}

void dequantise_values_kernel(const std::int8_t* source, std::span<float> target) {
  for_each_vector(target.size(), [&]<class Tag>(Tag tag, std::size_t i) HWY_ATTR {
    const auto quantised =
        PromoteTo(hn::RebindToSigned<Tag>(), LoadU(hn::Rebind<std::int8_t, Tag>(), source + i));
    StoreU(Mul(ConvertTo(tag, quantised), Set(tag, 1 / kQuantisationScale)), tag, &target[i]);
  });
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

HWY_EXPORT(add_elements_kernel);
void add_elements(std::span<const float> source, std::span<float> target) {
  HWY_DYNAMIC_DISPATCH(add_elements_kernel)(source, target);
}

HWY_EXPORT(add_scaled_kernel);
void add_scaled(float factor, std::span<const float> source, std::span<float> target) {
  HWY_DYNAMIC_DISPATCH(add_scaled_kernel)(factor, source, target);
}

HWY_EXPORT(square_elements_kernel);
void square_elements(std::span<const float> source, std::span<float> target) {
  HWY_DYNAMIC_DISPATCH(square_elements_kernel)(source, target);
}

HWY_EXPORT(normalise_root_kernel);
float normalise_root(std::span<float> values, float epsilon) {
  return HWY_DYNAMIC_DISPATCH(normalise_root_kernel)(values, epsilon);
}

HWY_EXPORT(normalise_l2_kernel);
float normalise_l2(std::span<float> values, float epsilon) {
  return HWY_DYNAMIC_DISPATCH(normalise_l2_kernel)(values, epsilon);
}

HWY_EXPORT(quantise_values_kernel);
void quantise_values(std::span<const float> source, std::int8_t* target) {
  HWY_DYNAMIC_DISPATCH(quantise_values_kernel)(source, target);
}

HWY_EXPORT(dequantise_values_kernel);
void dequantise_values(const std::int8_t* source, std::span<float> target) {
  HWY_DYNAMIC_DISPATCH(dequantise_values_kernel)(source, target);
}

}  // namespace kinema::simd
#endif
