#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <vector>

#include "kinema/matrix.h"
#include "simd/vectors.h"

namespace kinema {

/// Computes `sum_count` sums over the rows of `points`, in parallel. `accumulate_rows(rows, sums)`
/// receives a few hundred rows, which fit in the CPU cache. The reduction order is fixed, so the
/// result is independent of the thread count.
template <class Accumulator>
std::vector<float> sum_in_blocks(MatrixView points, std::size_t sum_count,
                                 Accumulator accumulate_rows) {
  constexpr std::size_t kRowsPerTask = 8192;
  constexpr std::size_t kRowsPerCall = 240;
  using RowRange = tbb::blocked_range<std::size_t>;
  return tbb::parallel_deterministic_reduce(
      RowRange(0, points.rows, kRowsPerTask), std::vector<float>(sum_count),
      [&](const RowRange& rows, std::vector<float> sums) {
        for (std::size_t first_row = rows.begin(); first_row < rows.end();
             first_row += kRowsPerCall) {
          accumulate_rows(
              points.slice_rows(first_row, std::min(kRowsPerCall, rows.end() - first_row)),
              std::span(sums));
        }
        return sums;
      },
      [](std::vector<float> left, const std::vector<float>& right) {
        simd::add_elements(right, left);
        return left;
      });
}

}  // namespace kinema
