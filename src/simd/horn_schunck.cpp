#include "simd/horn_schunck.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/horn_schunck.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE FloatVector clamp_lanes(FloatVector value, float min_value, float max_value) {
  return Min(Max(value, broadcast_float(min_value)), broadcast_float(max_value));
}

/// Interpolates at `offset`, from -1 to 1, between three samples one apart.
HWY_INLINE FloatVector interpolate_linear(FloatVector previous, FloatVector middle,
                                          FloatVector next, FloatVector offset) {
  const FloatVector neighbour = IfThenElse(Lt(offset, broadcast_float(0)), previous, next);
  return MulAdd(Abs(offset), Sub(neighbour, middle), middle);
}

HWY_INLINE FloatVector sample_with_loads(const float* centre, std::ptrdiff_t stride, FloatVector dx,
                                         FloatVector dy) {
  const auto interpolate_row = [&](const float* row) HWY_ATTR {
    return interpolate_linear(load_floats(row - 1), load_floats(row), load_floats(row + 1), dx);
  };
  return interpolate_linear(interpolate_row(centre - stride), interpolate_row(centre),
                            interpolate_row(centre + stride), dy);
}

HWY_INLINE FloatVector sample_with_gathers(const float* origin, std::ptrdiff_t stride,
                                           FloatVector x, FloatVector y) {
  const auto column = ConvertTo(kIntTag, x);
  const auto row = ConvertTo(kIntTag, y);
  const auto index = Add(Mul(row, hn::Set(kIntTag, stride)), column);
  const auto interpolate_row = [&](const float* base) HWY_ATTR {
    const FloatVector left = GatherIndex(kFloatTag, base, index);
    return MulAdd(Sub(x, ConvertTo(kFloatTag, column)),
                  Sub(GatherIndex(kFloatTag, base + 1, index), left), left);
  };
  const FloatVector top = interpolate_row(origin);
  return MulAdd(Sub(y, ConvertTo(kFloatTag, row)), Sub(interpolate_row(origin + stride), top), top);
}

void warp_image_kernel(const Image& source, const VectorField& flow, Image& target) {
  const auto [width, height] = source.size();
  const std::ptrdiff_t stride = source.stride();
  const float* origin = source.row(0);
  constexpr float kMaxShift = Image::kLanes - 2;
  for (int y = 0; y < height; ++y) {
    const float* u = flow.x.row(y);
    const float* v = flow.y.row(y);
    float* out = target.row(y);
    for (int x = 0; x < width; x += get_lane_count()) {
      const FloatVector columns = Add(hn::Iota(kFloatTag, 0), broadcast_float(x));
      const FloatVector source_x = clamp_lanes(Add(columns, load_floats(u + x)), 0, width - 1);
      const FloatVector source_y =
          clamp_lanes(Add(broadcast_float(y), load_floats(v + x)), 0, height - 1);
      // Flow is smooth, so usually all lanes are within one pixel of a common shift: no gathers
      // needed.
      const int probe = std::min(x + get_lane_count() / 2, width - 1);
      const int shift = std::lrint(std::clamp(u[probe], -kMaxShift, kMaxShift));
      const int row = std::lrint(std::clamp(y + v[probe], 0.0F, height - 1.0F));
      const FloatVector dx = Sub(source_x, Add(columns, broadcast_float(shift)));
      const FloatVector dy = Sub(source_y, broadcast_float(row));
      const auto needs_gather =
          And(Gt(Max(Abs(dx), Abs(dy)), broadcast_float(1)), Lt(columns, broadcast_float(width)));
      store_floats(AllFalse(kFloatTag, needs_gather)
                       ? sample_with_loads(origin + row * stride + x + shift, stride, dx, dy)
                       : sample_with_gathers(origin, stride, source_x, source_y),
                   out + x);
    }
  }
}

void linearise_constraint_kernel(const Image& before, const Image& after, const VectorField& flow,
                                 float smoothness, FlowConstraint& constraint) {
  const auto [width, height] = before.size();
  const std::ptrdiff_t stride = before.stride();
  for (int y = 0; y < height; ++y) {
    const float* first = before.row(y);
    const float* second = after.row(y);
    const float* u = flow.x.row(y);
    const float* v = flow.y.row(y);
    float* out_x = constraint.ix.row(y);
    float* out_y = constraint.iy.row(y);
    float* out_t = constraint.it.row(y);
    const auto sum_frames = [&](std::ptrdiff_t offset) HWY_ATTR {
      return Add(load_floats(first + offset), load_floats(second + offset));
    };
    for (int x = 0; x < width; x += get_lane_count()) {
      const FloatVector ix = Mul(Sub(sum_frames(x + 1), sum_frames(x - 1)), broadcast_float(0.25F));
      const FloatVector iy =
          Mul(Sub(sum_frames(x + stride), sum_frames(x - stride)), broadcast_float(0.25F));
      const FloatVector change = Sub(load_floats(second + x), load_floats(first + x));
      const FloatVector it =
          NegMulAdd(ix, load_floats(u + x), NegMulAdd(iy, load_floats(v + x), change));
      const FloatVector scale = Div(
          broadcast_float(1), Sqrt(MulAdd(ix, ix, MulAdd(iy, iy, broadcast_float(smoothness)))));
      store_floats(Mul(ix, scale), out_x + x);
      store_floats(Mul(iy, scale), out_y + x);
      store_floats(Mul(it, scale), out_t + x);
    }
  }
}

HWY_INLINE void relax_row(const FlowConstraint& constraint, int y, VectorField& flow) {
  const auto [width, height] = flow.x.size();
  const std::ptrdiff_t up = y > 0 ? -flow.x.stride() : 0;
  const std::ptrdiff_t down = y + 1 < height ? flow.x.stride() : 0;
  const float* ix = constraint.ix.row(y);
  const float* iy = constraint.iy.row(y);
  const float* it = constraint.it.row(y);
  float* u = flow.x.row(y);
  float* v = flow.y.row(y);
  // The bias prevents slow subnormal values where the flow decays in static regions.
  const auto average_neighbours = [&](const float* centre, FloatVector left) HWY_ATTR {
    const FloatVector sum = Add(Add(left, load_floats(centre + 1)),
                                Add(load_floats(centre + up), load_floats(centre + down)));
    return MulAdd(sum, broadcast_float(0.25F), broadcast_float(1e-9F));
  };
  FloatVector left_u = load_floats(u - 1);
  FloatVector left_v = load_floats(v - 1);
  for (int x = 0; x < width; x += get_lane_count()) {
    const FloatVector mean_u = average_neighbours(u + x, left_u);
    const FloatVector mean_v = average_neighbours(v + x, left_v);
    left_u = load_floats(u + x + get_lane_count() -
                         1);  // Before the stores below overwrite its first lane.
    left_v = load_floats(v + x + get_lane_count() - 1);
    const FloatVector t = MulAdd(load_floats(ix + x), mean_u,
                                 MulAdd(load_floats(iy + x), mean_v, load_floats(it + x)));
    store_floats(NegMulAdd(load_floats(ix + x), t, mean_u), u + x);
    store_floats(NegMulAdd(load_floats(iy + x), t, mean_v), v + x);
  }
  for (float* row : {u, v}) {
    row[-1] = row[0];
    row[width] = row[width - 1];
  }
}

void relax_flow_kernel(const FlowConstraint& constraint, int sweep_count, VectorField& flow) {
  flow.x.extend_edges();
  flow.y.extend_edges();
  // Sweeps are pipelined, each half sweep kRowLag rows behind the previous one, so that their rows
  // stay in the L1 cache. The result equals that of sequential sweeps.
  constexpr int kPipelinedSweepCount = 2;
  constexpr int kRowLag = 3;
  const int height = flow.x.height();
  for (int completed_sweeps = 0; completed_sweeps < sweep_count;
       completed_sweeps += kPipelinedSweepCount) {
    const int half_sweep_count = 2 * std::min(kPipelinedSweepCount, sweep_count - completed_sweeps);
    for (int leading_row = 0; leading_row < height + kRowLag * half_sweep_count; leading_row += 2) {
      for (int half_sweep = 0; half_sweep < half_sweep_count; ++half_sweep) {
        const int y = leading_row - kRowLag * half_sweep;
        if (y >= 0 && y < height) relax_row(constraint, y, flow);
      }
    }
  }
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

HWY_EXPORT(warp_image_kernel);
void warp_image(const Image& source, const VectorField& flow, Image& target) {
  target.ensure_size(source.size());
  HWY_DYNAMIC_DISPATCH(warp_image_kernel)(source, flow, target);
}

HWY_EXPORT(linearise_constraint_kernel);
void linearise_constraint(const Image& before, const Image& after, const VectorField& flow,
                          float smoothness, FlowConstraint& constraint) {
  for (Image* term : {&constraint.ix, &constraint.iy, &constraint.it}) {
    term->ensure_size(before.size());
  }
  HWY_DYNAMIC_DISPATCH(linearise_constraint_kernel)(before, after, flow, smoothness, constraint);
}

HWY_EXPORT(relax_flow_kernel);
void relax_flow(const FlowConstraint& constraint, int sweep_count, VectorField& flow) {
  HWY_DYNAMIC_DISPATCH(relax_flow_kernel)(constraint, sweep_count, flow);
}

}  // namespace kinema::simd
#endif
