#include <utility>
#include <vector>

#include "features/projections.h"

namespace kinema {
namespace {

/// The Haar basis: a constant, then the first half minus the second half of each dyadic interval.
/// The middle sample of an odd-length interval is in neither half, which keeps the basis symmetric.
Matrix build_wavelet_basis(int level_count, int sample_count) {
  std::vector<std::pair<int, int>> intervals = {{0, sample_count}, {0, sample_count}};
  for (int row = 2; row < 1 << level_count; ++row) {
    const auto [begin, end] = intervals[row / 2];
    const int half = (end - begin) / 2;
    intervals.push_back(row % 2 == 0 ? std::pair(begin, begin + half) : std::pair(end - half, end));
  }
  return build_unit_norm_rows(1 << level_count, sample_count, [&](int row, int sample) {
    const auto [begin, end] = intervals[row];
    const int half = (end - begin) / 2;
    if (row == 0 || (sample >= begin && sample < begin + half)) return 1;
    return sample >= end - half && sample < end ? -1 : 0;
  });
}

}  // namespace

Projection make_wavelets_projection() {
  return {"wavelets", [](int order) { return 1 << order; }, build_wavelet_basis, false};
}

}  // namespace kinema
