#include "simd/affine.h"

#include <algorithm>
#include <cassert>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/affine.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

// Six rows by two vectors saturates both FMA units and fits in 16 registers.
constexpr int kPatchRowCount = 6;

/// Calls `on_outputs(row, col, values)` for kPatchRowCount points and kVectorCount output vectors
/// from `col` on.
template <int kVectorCount, class OutputCallback>
HWY_INLINE void multiply_patch(const AffineTransform::WeightBlock* blocks,
                               const float* const* points, int input_count, int col,
                               OutputCallback on_outputs) {
  const float* weights[kVectorCount];
  FloatVector sums[kPatchRowCount][kVectorCount];
#pragma GCC unroll 8
  for (int v = 0; v < kVectorCount; ++v) {
    const int output = col + v * get_lane_count();
    weights[v] = blocks[output / Image::kLanes * (input_count + 1)].values + output % Image::kLanes;
#pragma GCC unroll 8
    for (auto& row : sums) row[v] = load_floats(weights[v]);
  }
  for (int input = 0; input < input_count; ++input) {
#pragma GCC unroll 8
    for (int row = 0; row < kPatchRowCount; ++row) {
      const FloatVector value = broadcast_float(points[row][input]);
#pragma GCC unroll 8
      for (int v = 0; v < kVectorCount; ++v) {
        sums[row][v] =
            MulAdd(value, load_floats(weights[v] + (input + 1) * Image::kLanes), sums[row][v]);
      }
    }
  }
#pragma GCC unroll 8
  for (int row = 0; row < kPatchRowCount; ++row) {
#pragma GCC unroll 8
    for (int v = 0; v < kVectorCount; ++v)
      on_outputs(row, col + v * get_lane_count(), sums[row][v]);
  }
}

/// Returns the index in `points` of patch row `row`. The last patch repeats the last point.
HWY_INLINE std::size_t get_point_index(MatrixView points, std::size_t first_row, int row) {
  return std::min(first_row + row, points.rows - 1);
}

template <class OutputCallback>
HWY_INLINE void multiply_rows(const AffineTransform::WeightBlock* blocks, int output_count,
                              MatrixView points, std::size_t first_row, OutputCallback on_outputs) {
  const float* rows[kPatchRowCount];
  for (int row = 0; row < kPatchRowCount; ++row)
    rows[row] = points.row(get_point_index(points, first_row, row)).data();
  const int input_count = static_cast<int>(points.cols);
  int col = 0;
  for (; col + get_lane_count() < output_count; col += 2 * get_lane_count()) {
    multiply_patch<2>(blocks, rows, input_count, col, on_outputs);
  }
  if (col < output_count) multiply_patch<1>(blocks, rows, input_count, col, on_outputs);
}

void apply_weight_blocks(const AffineTransform::WeightBlock* blocks, int output_count,
                         MatrixView points, Matrix& out) {
  for (std::size_t first_row = 0; first_row < points.rows; first_row += kPatchRowCount) {
    float* rows[kPatchRowCount];
    for (int row = 0; row < kPatchRowCount; ++row)
      rows[row] = &out(get_point_index(points, first_row, row), 0);
    multiply_rows(blocks, output_count, points, first_row,
                  [&](int row, int col, FloatVector values)
                      HWY_ATTR { store_floats(values, rows[row] + col); });
  }
}

void find_max_outputs_kernel(const AffineTransform::WeightBlock* blocks, int output_count,
                             MatrixView points, int* max_indices, float* max_values) {
  for (std::size_t first_row = 0; first_row < points.rows; first_row += kPatchRowCount) {
    FloatVector best[kPatchRowCount];
    FloatVector best_col[kPatchRowCount];
    for (int row = 0; row < kPatchRowCount; ++row) {
      best[row] = broadcast_float(std::numeric_limits<float>::lowest());
      best_col[row] = broadcast_float(0);
    }
    multiply_rows(blocks, output_count, points, first_row,
                  [&](int row, int col, FloatVector values) HWY_ATTR {
                    const FloatVector cols = Add(hn::Iota(kFloatTag, 0), broadcast_float(col));
                    const auto is_greater =
                        And(Gt(values, best[row]), Lt(cols, broadcast_float(output_count)));
                    best[row] = IfThenElse(is_greater, values, best[row]);
                    best_col[row] = IfThenElse(is_greater, cols, best_col[row]);
                  });
    for (int row = 0; row < kPatchRowCount; ++row) {
      const FloatVector max_value = MaxOfLanes(kFloatTag, best[row]);
      const FloatVector cols =
          IfThenElse(Eq(best[row], max_value), best_col[row], broadcast_float(output_count));
      max_indices[get_point_index(points, first_row, row)] =
          static_cast<int>(GetLane(MinOfLanes(kFloatTag, cols)));
      max_values[get_point_index(points, first_row, row)] = GetLane(max_value);
    }
  }
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

AffineTransform::AffineTransform(MatrixView weights, std::span<const float> bias)
    : input_count_(weights.cols),
      output_count_(weights.rows),
      blocks_(round_up_to_lanes(output_count_) / Image::kLanes * (input_count_ + 1)) {
  assert(bias.size() == output_count_);
  for (std::size_t output = 0; output < output_count_; ++output) {
    WeightBlock* block = &blocks_[output / Image::kLanes * (input_count_ + 1)];
    const std::size_t lane = output % Image::kLanes;
    block->values[lane] = bias[output];
    for (const float weight : weights.row(output)) (++block)->values[lane] = weight;
  }
}

HWY_EXPORT(apply_weight_blocks);
Matrix AffineTransform::apply(MatrixView points) const {
  assert(points.cols == input_count_);
  Matrix out(points.rows, round_up_to_lanes(output_count_));
  HWY_DYNAMIC_DISPATCH(apply_weight_blocks)
  (blocks_.data(), static_cast<int>(output_count_), points, out);
  return out;
}

HWY_EXPORT(find_max_outputs_kernel);
void AffineTransform::find_max_outputs(MatrixView points, std::span<int> max_indices,
                                       std::span<float> max_values) const {
  assert(points.cols == input_count_ && max_indices.size() == points.rows &&
         max_values.size() == points.rows);
  HWY_DYNAMIC_DISPATCH(find_max_outputs_kernel)
  (blocks_.data(), static_cast<int>(output_count_), points, max_indices.data(), max_values.data());
}

}  // namespace kinema::simd
#endif
