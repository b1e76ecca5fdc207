#include "simd/pool.h"

#include <cassert>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/pool.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE FloatVector rectify_lanes(FloatVector value) { return Max(value, broadcast_float(0)); }

/// Returns, in each group of four lanes, the sums of a, b, c and d over that group.
HWY_INLINE FloatVector sum_lane_groups(FloatVector a, FloatVector b, FloatVector c, FloatVector d) {
  const auto add_interleaved = [](FloatVector first, FloatVector second) HWY_ATTR {
    return Add(InterleaveLower(kFloatTag, first, second),
               InterleaveUpper(kFloatTag, first, second));
  };
  return add_interleaved(add_interleaved(a, c), add_interleaved(b, d));
}

/// The column sums of four channels over one row of tiles.
struct ChannelQuad {
  FloatVector a, b, c, d;

  HWY_INLINE ChannelQuad() : a(broadcast_float(0)), b(a), c(a), d(a) {}
  HWY_INLINE void add(FloatVector to_a, FloatVector to_b, FloatVector to_c, FloatVector to_d) {
    a = Add(a, to_a);
    b = Add(b, to_b);
    c = Add(c, to_c);
    d = Add(d, to_d);
  }
};

/// `separate_channels(x, y, offset, quads)` adds the channels of the pixels at `offset`.
template <int kQuadCount, class SeparationFunction>
HWY_INLINE void pool_channels(const VectorField& field, float weight, TileMap& tiles,
                              SeparationFunction separate_channels) {
  assert(tiles.count_quads() == kQuadCount);
  constexpr int kSide = TileMap::kTileSide;
  const FloatVector scale = broadcast_float(weight / (kSide * kSide));
  const auto [width, height] = field.x.size();
  const std::ptrdiff_t stride = field.x.stride();
  const float* xs = field.x.row(0);
  const float* ys = field.y.row(0);
  for (int top = 0; top < height; top += kSide) {
    float* sums = tiles.row(top / kSide);
    for (int column = 0; column < width; column += get_lane_count()) {
      ChannelQuad quads[kQuadCount];
#pragma GCC unroll 4
      for (int row = 0; row < kSide; ++row) {
        const std::ptrdiff_t offset = (top + row) * stride + column;
        separate_channels(load_floats(xs + offset), load_floats(ys + offset), offset, quads);
      }
#pragma GCC unroll 8
      for (int index = 0; index < kQuadCount; ++index) {
        const auto& [a, b, c, d] = quads[index];
        float* target = sums + index * stride + column;
        store_floats(MulAdd(sum_lane_groups(a, b, c, d), scale, load_floats(target)), target);
      }
    }
  }
}

HWY_INLINE void add_orientation_bins(FloatVector x, FloatVector y, ChannelQuad* quads) {
  const auto compute_diagonal_bin = [](FloatVector along_x, FloatVector along_y) HWY_ATTR {
    return Mul(rectify_lanes(Min(along_x, along_y)), broadcast_float(std::numbers::sqrt2_v<float>));
  };
  quads[0].add(rectify_lanes(Sub(x, Abs(y))), compute_diagonal_bin(x, y),
               rectify_lanes(Sub(y, Abs(x))), compute_diagonal_bin(Neg(x), y));
  quads[1].add(rectify_lanes(Sub(Neg(x), Abs(y))), compute_diagonal_bin(Neg(x), Neg(y)),
               rectify_lanes(Sub(Neg(y), Abs(x))), compute_diagonal_bin(x, Neg(y)));
}

void pool_raw_kernel(const VectorField& field, float weight, TileMap& tiles) {
  pool_channels<1>(field, weight, tiles,
                   [](FloatVector x, FloatVector y, std::ptrdiff_t, ChannelQuad* quads)
                       HWY_ATTR { quads->add(x, y, broadcast_float(0), broadcast_float(0)); });
}

void pool_rectified_kernel(const VectorField& field, float weight, TileMap& tiles) {
  pool_channels<1>(field, weight, tiles,
                   [](FloatVector x, FloatVector y, std::ptrdiff_t, ChannelQuad* quads) HWY_ATTR {
                     quads->add(rectify_lanes(x), rectify_lanes(Neg(x)), rectify_lanes(y),
                                rectify_lanes(Neg(y)));
                   });
}

void pool_abs_kernel(const VectorField& field, float weight, TileMap& tiles) {
  pool_channels<1>(field, weight, tiles,
                   [](FloatVector x, FloatVector y, std::ptrdiff_t, ChannelQuad* quads)
                       HWY_ATTR { quads->add(x, Abs(x), y, Abs(y)); });
}

void pool_orientation_kernel(const VectorField& field, float weight, TileMap& tiles) {
  pool_channels<2>(field, weight, tiles,
                   [](FloatVector x, FloatVector y, std::ptrdiff_t, ChannelQuad* quads)
                       HWY_ATTR { add_orientation_bins(x, y, quads); });
}

void pool_orientation_or_rest_kernel(const VectorField& field, float weight, TileMap& tiles) {
  pool_channels<3>(
      field, weight, tiles,
      [](FloatVector x, FloatVector y, std::ptrdiff_t, ChannelQuad* quads) HWY_ATTR {
        const auto is_static = Lt(MulAdd(x, x, Mul(y, y)),
                                  broadcast_float(kMinOrientedMagnitude * kMinOrientedMagnitude));
        add_orientation_bins(IfThenZeroElse(is_static, x), IfThenZeroElse(is_static, y), quads);
        quads[2].a = Add(quads[2].a, IfThenElseZero(is_static, broadcast_float(1)));
      });
}

/// The decomposition of a spatio-temporal vector over elevations. `horizontal` and `oblique`
/// multiply (x, y); `vertical` is a magnitude.
struct ElevationWeights {
  FloatVector horizontal, oblique, vertical;

  HWY_INLINE ElevationWeights(FloatVector x, FloatVector y, FloatVector t) {
    const FloatVector spatial_norm = Sqrt(MulAdd(x, x, MulAdd(y, y, broadcast_float(1e-20F))));
    const FloatVector elevation_ratio = Min(Div(Abs(t), spatial_norm), broadcast_float(1));
    horizontal = Sub(broadcast_float(1), elevation_ratio);
    oblique = Mul(elevation_ratio, broadcast_float(std::numbers::sqrt2_v<float>));
    vertical = rectify_lanes(Sub(Abs(t), spatial_norm));
  }
};

HWY_INLINE void add_weighted_quad(const ChannelQuad& source, FloatVector weight,
                                  ChannelQuad& target) {
  target.add(Mul(source.a, weight), Mul(source.b, weight), Mul(source.c, weight),
             Mul(source.d, weight));
}

void pool_orientation_3d_kernel(const VectorField& field, float weight, TileMap& tiles) {
  const float* ts = field.t.row(0);
  pool_channels<7>(
      field, weight, tiles,
      [=](FloatVector x, FloatVector y, std::ptrdiff_t offset, ChannelQuad* quads) HWY_ATTR {
        const auto [horizontal, oblique, vertical] =
            ElevationWeights(x, y, load_floats(ts + offset));
        const auto is_negative = Lt(load_floats(ts + offset), broadcast_float(0));
        ChannelQuad azimuth_bins[2];
        add_orientation_bins(x, y, azimuth_bins);
#pragma GCC unroll 2
        for (int half = 0; half < 2; ++half) {
          add_weighted_quad(azimuth_bins[half], IfThenElseZero(is_negative, oblique), quads[half]);
          add_weighted_quad(azimuth_bins[half], horizontal, quads[2 + half]);
          add_weighted_quad(azimuth_bins[half], IfThenZeroElse(is_negative, oblique),
                            quads[4 + half]);
        }
        quads[6].add(IfThenElseZero(is_negative, vertical), IfThenZeroElse(is_negative, vertical),
                     broadcast_float(0), broadcast_float(0));
      });
}

void pool_axis_3d_kernel(const VectorField& field, float weight, TileMap& tiles) {
  const float* ts = field.t.row(0);
  pool_channels<4>(
      field, weight, tiles,
      [=](FloatVector x, FloatVector y, std::ptrdiff_t offset, ChannelQuad* quads) HWY_ATTR {
        const auto [horizontal, oblique, vertical] =
            ElevationWeights(x, y, load_floats(ts + offset));
        const FloatVector sign = CopySign(broadcast_float(1), load_floats(ts + offset));
        ChannelQuad azimuth_bins[2];
        add_orientation_bins(Mul(x, sign), Mul(y, sign), azimuth_bins);
#pragma GCC unroll 2
        for (int half = 0; half < 2; ++half) {
          add_weighted_quad(azimuth_bins[half], oblique, quads[half]);
          add_weighted_quad(azimuth_bins[half], horizontal, quads[2]);
        }
        quads[3].a = Add(quads[3].a, vertical);
      });
}

void pool_products_kernel(const VectorField& field, float weight, TileMap& tiles) {
  pool_channels<1>(field, weight, tiles,
                   [](FloatVector x, FloatVector y, std::ptrdiff_t, ChannelQuad* quads) HWY_ATTR {
                     quads->add(Mul(x, x), Mul(x, y), Mul(y, y), broadcast_float(0));
                   });
}

void pool_motion_kernel(const VectorField& flow, const Image& before, const Image& after,
                        float weight, TileMap& tiles) {
  const float* first = before.row(0);
  const float* second = after.row(0);
  pool_channels<1>(
      flow, weight, tiles,
      [=](FloatVector x, FloatVector y, std::ptrdiff_t offset, ChannelQuad* quads) HWY_ATTR {
        quads->add(x, y, AbsDiff(load_floats(second + offset), load_floats(first + offset)),
                   broadcast_float(0));
      });
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

HWY_EXPORT(pool_raw_kernel);
void pool_raw(const VectorField& field, float weight, TileMap& tiles) {
  HWY_DYNAMIC_DISPATCH(pool_raw_kernel)(field, weight, tiles);
}

HWY_EXPORT(pool_rectified_kernel);
void pool_rectified(const VectorField& field, float weight, TileMap& tiles) {
  HWY_DYNAMIC_DISPATCH(pool_rectified_kernel)(field, weight, tiles);
}

HWY_EXPORT(pool_abs_kernel);
void pool_abs(const VectorField& field, float weight, TileMap& tiles) {
  HWY_DYNAMIC_DISPATCH(pool_abs_kernel)(field, weight, tiles);
}

HWY_EXPORT(pool_orientation_kernel);
void pool_orientation(const VectorField& field, float weight, TileMap& tiles) {
  HWY_DYNAMIC_DISPATCH(pool_orientation_kernel)(field, weight, tiles);
}

HWY_EXPORT(pool_orientation_or_rest_kernel);
void pool_orientation_or_rest(const VectorField& field, float weight, TileMap& tiles) {
  HWY_DYNAMIC_DISPATCH(pool_orientation_or_rest_kernel)(field, weight, tiles);
}

HWY_EXPORT(pool_orientation_3d_kernel);
void pool_orientation_3d(const VectorField& field, float weight, TileMap& tiles) {
  HWY_DYNAMIC_DISPATCH(pool_orientation_3d_kernel)(field, weight, tiles);
}

HWY_EXPORT(pool_axis_3d_kernel);
void pool_axis_3d(const VectorField& field, float weight, TileMap& tiles) {
  HWY_DYNAMIC_DISPATCH(pool_axis_3d_kernel)(field, weight, tiles);
}

HWY_EXPORT(pool_products_kernel);
void pool_products(const VectorField& field, float weight, TileMap& tiles) {
  HWY_DYNAMIC_DISPATCH(pool_products_kernel)(field, weight, tiles);
}

HWY_EXPORT(pool_motion_kernel);
void pool_motion(const VectorField& flow, const Image& before, const Image& after, float weight,
                 TileMap& tiles) {
  HWY_DYNAMIC_DISPATCH(pool_motion_kernel)(flow, before, after, weight, tiles);
}

}  // namespace kinema::simd
#endif
