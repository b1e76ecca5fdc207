#include "simd/pairwise.h"

#include <algorithm>
#include <array>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/pairwise.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

/// Columns per block: few enough that a tile's rows stay in the L1 cache.
constexpr std::size_t kColumnBlockSize = 1024;

template <PairwiseMeasure kMeasure>
HWY_INLINE FloatVector add_term(FloatVector x, FloatVector y, FloatVector sum) {
  if constexpr (kMeasure == PairwiseMeasure::kProduct) {
    return MulAdd(x, y, sum);
  } else if constexpr (kMeasure == PairwiseMeasure::kSquaredEuclidean) {
    return MulAdd(Sub(x, y), Sub(x, y), sum);
  } else if constexpr (kMeasure == PairwiseMeasure::kManhattan) {
    return Add(AbsDiff(x, y), sum);
  } else if constexpr (kMeasure == PairwiseMeasure::kChiSquared) {
    const FloatVector magnitude_sum =
        Max(Add(Abs(x), Abs(y)), broadcast_float(std::numeric_limits<float>::min()));
    return MulAdd(Div(Sub(x, y), magnitude_sum), Sub(x, y), sum);
  } else {
    return Add(Max(Max(Min(x, y), Neg(Max(x, y))), broadcast_float(0)), sum);
  }
}

/// Adds the measures of kTileRowCount rows of `a` with kTileColumnCount rows of `b`, in registers.
template <PairwiseMeasure kMeasure, int kTileRowCount, int kTileColumnCount>
void add_tile(MatrixView a, MatrixView b, float* out, std::size_t out_stride) {
  FloatVector sums[kTileRowCount * kTileColumnCount];
#pragma GCC unroll 16
  for (FloatVector& sum : sums) sum = broadcast_float(0);
  for (std::size_t c = 0; c < a.cols; c += get_lane_count()) {
#pragma GCC unroll 16
    for (int pair = 0; pair < kTileRowCount * kTileColumnCount; ++pair) {
      sums[pair] = add_term<kMeasure>(load_floats(a.data + pair / kTileColumnCount * a.stride + c),
                                      load_floats(b.data + pair % kTileColumnCount * b.stride + c),
                                      sums[pair]);
    }
  }
#pragma GCC unroll 16
  for (int pair = 0; pair < kTileRowCount * kTileColumnCount; ++pair) {
    out[pair / kTileColumnCount * out_stride + pair % kTileColumnCount] += sum_lanes(sums[pair]);
  }
}

template <PairwiseMeasure kMeasure, int kTileRowCount>
void add_rows(MatrixView a, MatrixView b, float* out) {
  constexpr int kTileColumnCount = HWY_MAX_BYTES >= 64 ? 4 : 3;  // Limited by the register count.
  std::size_t j = 0;
  for (; j + kTileColumnCount <= b.rows; j += kTileColumnCount) {
    add_tile<kMeasure, kTileRowCount, kTileColumnCount>(a, b.slice_rows(j, kTileColumnCount),
                                                        out + j, b.rows);
  }
  for (; j < b.rows; ++j)
    add_tile<kMeasure, kTileRowCount, 1>(a, b.slice_rows(j, 1), out + j, b.rows);
}

/// The width of `a` and `b` must be a multiple of the vector width.
template <PairwiseMeasure kMeasure>
void add_column_block(MatrixView a, MatrixView b, Matrix& out) {
  std::size_t i = 0;
  for (; i + 4 <= a.rows; i += 4) add_rows<kMeasure, 4>(a.slice_rows(i, 4), b, &out(i, 0));
  for (; i < a.rows; ++i) add_rows<kMeasure, 1>(a.slice_rows(i, 1), b, &out(i, 0));
}

/// Returns the columns from `first` on, padded with zeros, which add nothing to any measure.
Matrix pad_remaining_columns(MatrixView rows, std::size_t first) {
  Matrix padded(rows.rows, get_lane_count());
  for (std::size_t r = 0; r < rows.rows; ++r) {
    std::ranges::copy(rows.row(r).subspan(first), padded.row(r).begin());
  }
  return padded;
}

Matrix compute_pairwise_kernel(PairwiseMeasure measure, MatrixView a, MatrixView b) {
  constexpr std::array kBlockKernels = {add_column_block<PairwiseMeasure::kProduct>,
                                        add_column_block<PairwiseMeasure::kSquaredEuclidean>,
                                        add_column_block<PairwiseMeasure::kManhattan>,
                                        add_column_block<PairwiseMeasure::kChiSquared>,
                                        add_column_block<PairwiseMeasure::kIntersection>};
  const auto add_block = kBlockKernels[static_cast<std::size_t>(measure)];
  Matrix out(a.rows, b.rows);
  if (b.rows == 0) return out;
  const std::size_t vectorised_count = a.cols - a.cols % get_lane_count();
  for (std::size_t first = 0; first < vectorised_count; first += kColumnBlockSize) {
    const std::size_t count = std::min(kColumnBlockSize, vectorised_count - first);
    add_block(a.slice_cols(first, count), b.slice_cols(first, count), out);
  }
  if (vectorised_count < a.cols)
    add_block(pad_remaining_columns(a, vectorised_count),
              pad_remaining_columns(b, vectorised_count), out);
  return out;
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

HWY_EXPORT(compute_pairwise_kernel);
Matrix compute_pairwise(PairwiseMeasure measure, MatrixView a, MatrixView b) {
  assert(a.cols == b.cols);
  return HWY_DYNAMIC_DISPATCH(compute_pairwise_kernel)(measure, a, b);
}

}  // namespace kinema::simd
#endif
