#include "simd/resize.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/resize.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

/// A source interval, as fractions of `source_length`, to be resampled to `target_length` pixels.
struct ResizeAxis {
  int source_length;
  double start;
  double extent;
  int target_length;

  bool operator==(const ResizeAxis&) const = default;
};

/// Along one axis, target pixel i is the sum over taps t of get_weights(t)[i] *
/// source[first_indices[i] + t].
struct ResizeTaps {
  int tap_count;
  int padded_length;
  std::vector<std::int32_t> first_indices;
  std::vector<float> weights;

  explicit ResizeTaps(ResizeAxis axis)
      : padded_length(axis.target_length + Image::kLanes), first_indices(padded_length) {
    const auto [source_length, start, extent, target_length] = axis;
    const double step = extent * source_length / target_length;
    const double width = std::max(step, 1.0);
    const double origin = start * source_length;
    const bool on_pixel_edges = step == std::floor(step) && origin == std::floor(origin);
    tap_count =
        std::min(static_cast<int>(std::ceil(width)) + (on_pixel_edges ? 0 : 1), source_length);
    weights.resize(tap_count * padded_length);
    for (int i = 0; i < target_length; ++i) {
      const double low = std::clamp(origin + (i + 0.5) * step - width / 2, 0.0,
                                    std::max(source_length - width, 0.0));
      first_indices[i] = std::min(static_cast<int>(low), source_length - tap_count);
      for (int tap = 0; tap < tap_count; ++tap) {
        const double pixel = first_indices[i] + tap;
        const double overlap = std::min(pixel + 1, low + width) - std::max(pixel, low);
        weights[tap * padded_length + i] = static_cast<float>(std::max(overlap, 0.0) / width);
      }
    }
    std::fill(first_indices.begin() + target_length, first_indices.end(),
              first_indices[target_length - 1]);
  }

  const float* get_weights(int tap) const { return &weights[tap * padded_length]; }
};

/// Cached because a video repeats a few sizes thousands of times, and computing the taps takes
/// longer than resizing a small image.
std::shared_ptr<const ResizeTaps> get_cached_taps(ResizeAxis axis) {
  constexpr std::size_t kCacheCapacity = 64;
  thread_local std::vector<std::pair<ResizeAxis, std::shared_ptr<const ResizeTaps>>> cache;
  for (const auto& [cached_axis, taps] : cache) {
    if (cached_axis == axis) return taps;
  }
  if (cache.size() == kCacheCapacity) cache.clear();
  return cache.emplace_back(axis, std::make_shared<const ResizeTaps>(axis)).second;
}

/// Calls `callback(tap_count)`, as a compile-time constant for 2 and 3 so that loops unroll.
template <class Callback>
HWY_INLINE void dispatch_tap_count(int tap_count, Callback callback) {
  if (tap_count == 2) return callback(std::integral_constant<int, 2>());
  if (tap_count == 3) return callback(std::integral_constant<int, 3>());
  callback(tap_count);
}

HWY_INLINE FloatVector load_pixels(const float* source) { return load_floats(source); }
HWY_INLINE FloatVector load_pixels(const std::uint8_t* source) {
  const hn::Rebind<std::uint8_t, FloatTag> bytes;
  return hn::ConvertTo(kFloatTag, hn::PromoteTo(kIntTag, hn::LoadU(bytes, source)));
}

/// Computes columns `begin` to `end` of target row `y`, at the source's horizontal resolution.
template <class Pixel, class Count>
HWY_INLINE void blend_rows(const Pixel* pixels, std::ptrdiff_t stride, const ResizeTaps& y_taps,
                           Count tap_count, int y, int begin, int end,
                           float* HWY_RESTRICT blended) {
  const Pixel* top = pixels + y_taps.first_indices[y] * stride;
  const float* HWY_RESTRICT weights = y_taps.get_weights(0) + y;
  const int pitch = y_taps.padded_length;
  // Caller-owned pixels have no readable margin, so the last vector overlaps the previous one.
  for (int next = begin; end - begin >= get_lane_count() && next < end; next += get_lane_count()) {
    const int x = std::min(next, end - get_lane_count());
    FloatVector sum = broadcast_float(0);
    for (int tap = 0; tap < tap_count; ++tap) {
      sum = MulAdd(broadcast_float(weights[tap * pitch]), load_pixels(top + tap * stride + x), sum);
    }
    store_floats(sum, blended + x);
  }
  for (int x = begin; end - begin < get_lane_count() && x < end; ++x) {
    blended[x] = 0;
    for (int tap = 0; tap < tap_count; ++tap)
      blended[x] += weights[tap * pitch] * top[tap * stride + x];
  }
}

/// Calls `callback(load_taps)`, where `load_taps(row)` reads the first tap of each target pixel of
/// the vector at `x`. Gathers are slow, so a small index range uses shuffles instead.
template <class Callback>
HWY_INLINE void dispatch_tap_loader(const ResizeTaps& x_taps, int x, Callback callback) {
  const int base = x_taps.first_indices[x];
  const int index_range = x_taps.first_indices[x + get_lane_count() - 1] - base;
  const auto offsets =
      hn::Sub(hn::LoadU(kIntTag, &x_taps.first_indices[x]), hn::Set(kIntTag, base));
  if (index_range >= 2 * get_lane_count()) {
    return callback([&](const float* row)
                        HWY_ATTR { return GatherIndex(kFloatTag, row + base, offsets); });
  }
  const auto shuffle_indices =
      hn::IndicesFromVec(kFloatTag, And(offsets, hn::Set(kIntTag, get_lane_count() - 1)));
  if (index_range < get_lane_count()) {
    return callback([&](const float* row) HWY_ATTR {
      return TableLookupLanes(load_floats(row + base), shuffle_indices);
    });
  }
  const auto in_first = RebindMask(kFloatTag, Lt(offsets, hn::Set(kIntTag, get_lane_count())));
  callback([&](const float* row) HWY_ATTR {
    return IfThenElse(
        in_first, TableLookupLanes(load_floats(row + base), shuffle_indices),
        TableLookupLanes(load_floats(row + base + get_lane_count()), shuffle_indices));
  });
}

/// Horizontally resamples `row_count` rows of `band`, `pitch` apart, into `target` from row `top`
/// on.
template <class Count>
HWY_INLINE void blend_columns(const float* band, int pitch, int row_count, const ResizeTaps& x_taps,
                              Count tap_count, IntensityTransform intensity, Image& target,
                              int top) {
  const std::ptrdiff_t stride = target.stride();
  const int weight_pitch = x_taps.padded_length;
  for (int x = 0; x < target.width(); x += get_lane_count()) {
    const float* weights = x_taps.get_weights(0) + x;
    float* out = target.row(top) + x;
    dispatch_tap_loader(x_taps, x, [&](auto load_taps) HWY_ATTR {
      for (int row = 0; row < row_count; ++row) {
        FloatVector sum = broadcast_float(0);
        for (int tap = 0; tap < tap_count; ++tap) {
          sum = MulAdd(load_floats(weights + tap * weight_pitch),
                       load_taps(band + row * pitch + tap), sum);
        }
        store_floats(
            MulAdd(sum, broadcast_float(intensity.gain), broadcast_float(intensity.offset)),
            out + row * stride);
      }
    });
  }
}

template <class Pixel>
void resize_pixels(const Pixel* pixels, Size size, std::ptrdiff_t stride, Region region,
                   IntensityTransform intensity, Image& target) {
  const auto x_taps = get_cached_taps({size.width, region.left, region.width, target.width()});
  const auto y_taps = get_cached_taps({size.height, region.top, region.height, target.height()});
  // Rows are blended a band at a time: reading a row just after writing it would stall.
  constexpr int kBandHeight = 16;
  thread_local Image scratch;
  if (scratch.width() < size.width) scratch = Image({size.width, kBandHeight});
  const auto pitch = static_cast<int>(scratch.stride());
  float* band = scratch.row(0);
  for (int top = 0; top < target.height(); top += kBandHeight) {
    const int row_count = std::min(kBandHeight, target.height() - top);
    dispatch_tap_count(y_taps->tap_count, [&](auto tap_count) HWY_ATTR {
      for (int row = 0; row < row_count; ++row) {
        blend_rows(pixels, stride, *y_taps, tap_count, top + row, x_taps->first_indices.front(),
                   x_taps->first_indices.back() + x_taps->tap_count, band + row * pitch);
      }
    });
    dispatch_tap_count(x_taps->tap_count, [&](auto tap_count) HWY_ATTR {
      blend_columns(band, pitch, row_count, *x_taps, tap_count, intensity, target, top);
    });
  }
}

void resize_bytes(ByteImageView source, Region region, IntensityTransform intensity,
                  Image& target) {
  resize_pixels(source.pixels, source.size, source.stride, region, intensity, target);
}

void resize_floats(const Image& source, IntensityTransform intensity, Image& target) {
  resize_pixels(source.row(0), source.size(), source.stride(), {}, intensity, target);
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

HWY_EXPORT(resize_bytes);
void resize_image(ByteImageView source, Region region, IntensityTransform intensity,
                  Image& target) {
  HWY_DYNAMIC_DISPATCH(resize_bytes)(source, region, intensity, target);
}

HWY_EXPORT(resize_floats);
void resize_image(const Image& source, IntensityTransform intensity, Image& target) {
  HWY_DYNAMIC_DISPATCH(resize_floats)(source, intensity, target);
}

}  // namespace kinema::simd
#endif
