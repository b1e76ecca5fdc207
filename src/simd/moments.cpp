#include "simd/moments.h"

#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "simd/affine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/moments.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE void add_scaled_row(const float* source, float weight, int count, float* target) {
  for (int i = 0; i < count; i += get_lane_count()) {
    store_floats(MulAdd(load_floats(source + i), broadcast_float(weight), load_floats(target + i)),
                 target + i);
  }
}

/// Replaces `scores` by exp(score - maximum), and returns the maximum.
HWY_INLINE float exponentiate_scores(float* scores, int count) {
  FloatVector max_score = broadcast_float(std::numeric_limits<float>::lowest());
  for (int i = 0; i < count; i += get_lane_count())
    max_score = Max(max_score, load_floats(scores + i));
  max_score = MaxOfLanes(kFloatTag, max_score);
  for (int i = 0; i < count; i += get_lane_count()) {
    // The lower bound prevents slow subnormal results.
    store_floats(
        hn::Exp(kFloatTag, Max(Sub(load_floats(scores + i), max_score), broadcast_float(-60))),
        scores + i);
  }
  return GetLane(max_score);
}

double add_soft_assignments_kernel(MatrixView points, Matrix& scores, int word_count, float* sums) {
  const int count = static_cast<int>(scores.cols());
  const int dimension = static_cast<int>(points.cols);
  // Each stage processes all rows before the next, so that their long latencies overlap.
  std::vector<float> totals(points.rows);
  double log_likelihood = 0;
  for (std::size_t point = 0; point < points.rows; ++point) {
    float* row = &scores(point, 0);
    std::fill(row + word_count, row + count, std::numeric_limits<float>::lowest());
    log_likelihood += exponentiate_scores(row, count);
  }
  for (std::size_t point = 0; point < points.rows; ++point) {
    FloatVector total = broadcast_float(0);
    for (int i = 0; i < count; i += get_lane_count())
      total = Add(total, load_floats(&scores(point, i)));
    totals[point] = sum_lanes(total);
    log_likelihood += std::log(totals[point]);
  }
  std::vector<std::int32_t> selected_words(count + Image::kLanes);
  for (std::size_t point = 0; point < points.rows; ++point) {
    const float* row = &scores(point, 0);
    std::size_t selected_count = 0;
    for (int i = 0; i < count; i += get_lane_count()) {
      const auto is_selected =
          Ge(load_floats(row + i), broadcast_float(kMinSoftmaxWeight * totals[point]));
      const auto indices = Add(hn::Iota(kIntTag, 0), hn::Set(kIntTag, i));
      StoreU(Compress(indices, RebindMask(kIntTag, is_selected)), kIntTag,
             &selected_words[selected_count]);
      selected_count += CountTrue(kFloatTag, is_selected);
    }
    const float inverse_total = 1 / totals[point];
    for (const std::int32_t word : std::span(selected_words.data(), selected_count)) {
      if (word >= word_count) break;  // Only if every non-padding score is NaN.
      add_scaled_row(points.row(point).data(), row[word] * inverse_total, dimension,
                     sums + word * dimension);
    }
  }
  return log_likelihood;
}

void add_hard_assignments_kernel(MatrixView points, const int* word_indices, float* sums) {
  const int dimension = static_cast<int>(points.cols);
  for (std::size_t point = 0; point < points.rows; ++point) {
    add_scaled_row(points.row(point).data(), 1, dimension, sums + word_indices[point] * dimension);
  }
}

void add_residuals_kernel(MatrixView points, MatrixView centres, const int* word_indices,
                          float* sums) {
  const std::size_t width = round_up_to_lanes(points.cols + 1);
  for (std::size_t point = 0; point < points.rows; ++point) {
    const float* values = points.row(point).data();
    const float* centre = centres.row(word_indices[point]).data();
    float* block = sums + word_indices[point] * width;
    for_each_vector(points.cols, [&](auto tag, std::size_t i) HWY_ATTR {
      const auto residual = Sub(LoadU(tag, values + i), LoadU(tag, centre + i));
      StoreU(Add(residual, LoadU(tag, block + i)), tag, block + i);
    });
    ++block[points.cols];
  }
}

/// Adds a patch of each residual's outer product, kRowCount rows by one vector, in registers.
template <int kRowCount>
HWY_INLINE void add_patch(MatrixView residuals, int row, int col, float* block) {
  float* corner = block + row * residuals.stride + col;
  FloatVector sums[kRowCount];
#pragma GCC unroll 8
  for (int r = 0; r < kRowCount; ++r) sums[r] = load_floats(corner + r * residuals.stride);
  for (std::size_t point = 0; point < residuals.rows; ++point) {
    const float* values = residuals.row(point).data();
    const FloatVector right = load_floats(values + col);
#pragma GCC unroll 8
    for (int r = 0; r < kRowCount; ++r)
      sums[r] = MulAdd(broadcast_float(values[row + r]), right, sums[r]);
  }
#pragma GCC unroll 8
  for (int r = 0; r < kRowCount; ++r) store_floats(sums[r], corner + r * residuals.stride);
}

void add_outer_products_kernel(MatrixView points, MatrixView centres, const int* word_indices,
                               float* sums) {
  // A stable counting sort groups the residuals by word, so each word's sums are loaded only once.
  std::vector<std::size_t> next_row(centres.rows + 1);
  for (const int word : std::span(word_indices, points.rows)) ++next_row[word + 1];
  std::partial_sum(next_row.begin(), next_row.end(), next_row.begin());
  Matrix residuals(points.rows, round_up_to_lanes(points.cols));
  for (std::size_t point = 0; point < points.rows; ++point) {
    const float* values = points.row(point).data();
    const float* centre = centres.row(word_indices[point]).data();
    float* residual = &residuals(next_row[word_indices[point]]++, 0);
    for_each_vector(points.cols, [&](auto tag, std::size_t i) HWY_ATTR {
      StoreU(Sub(LoadU(tag, values + i), LoadU(tag, centre + i)), tag, residual + i);
    });
  }

  const int dimension = static_cast<int>(points.cols);
  for (std::size_t word = 0, first = 0; first < points.rows; first = next_row[word++]) {
    const MatrixView word_residuals = residuals.view().slice_rows(first, next_row[word] - first);
    float* block = sums + word * dimension * word_residuals.stride;
    for (int col = 0; word_residuals.rows > 0 && col < dimension; col += get_lane_count()) {
      const int row_count = std::min(dimension, col + get_lane_count());
      int row = 0;
      for (; row + 8 <= row_count; row += 8) add_patch<8>(word_residuals, row, col, block);
      for (; row < row_count; ++row) add_patch<1>(word_residuals, row, col, block);
    }
  }
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

HWY_EXPORT(add_soft_assignments_kernel);
double add_soft_assignments(MatrixView points, Matrix& scores, std::size_t word_count,
                            std::span<float> sums) {
  return HWY_DYNAMIC_DISPATCH(add_soft_assignments_kernel)(
      points, scores, static_cast<int>(word_count), sums.data());
}

HWY_EXPORT(add_hard_assignments_kernel);
void add_hard_assignments(MatrixView points, std::span<const int> word_indices,
                          std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(add_hard_assignments_kernel)(points, word_indices.data(), sums.data());
}

HWY_EXPORT(add_residuals_kernel);
void add_residuals(MatrixView points, MatrixView centres, std::span<const int> word_indices,
                   std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(add_residuals_kernel)(points, centres, word_indices.data(), sums.data());
}

HWY_EXPORT(add_outer_products_kernel);
void add_outer_products(MatrixView points, MatrixView centres, std::span<const int> word_indices,
                        std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(add_outer_products_kernel)
  (points, centres, word_indices.data(), sums.data());
}

}  // namespace kinema::simd
#endif
