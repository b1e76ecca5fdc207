#include "features/basis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kinema {
namespace {

constexpr std::size_t kMaxBasisSize = 64;

double compute_row_norm(std::span<const float> row) {
  double sum_of_squares = 0;
  for (const double value : row) sum_of_squares += value * value;
  return std::sqrt(sum_of_squares);
}

/// Scales all rows by one factor, so that relative weights are preserved and the maximum norm is 1.
Matrix normalise_basis_rows(std::vector<std::vector<float>> rows) {
  double max_norm = 0;
  for (const std::vector<float>& row : rows) max_norm = std::max(max_norm, compute_row_norm(row));
  Matrix scaled(0, rows.empty() ? 0 : rows.front().size());
  for (std::vector<float>& row : rows) {
    for (float& value : row) value = max_norm > 0 ? static_cast<float>(value / max_norm) : 0;
    scaled.append_row(row);
  }
  return scaled;
}

/// Area resampling: each sample is a row's mean over the interval it covers, scaled to preserve the
/// norm of a smooth row.
Matrix resample_basis_rows(const Matrix& rows, int sample_count) {
  const double width = static_cast<double>(rows.cols()) / sample_count;
  Matrix basis(rows.rows(), sample_count);
  for (int sample = 0; sample < sample_count; ++sample) {
    for (int source_column = 0; source_column < static_cast<int>(rows.cols()); ++source_column) {
      const double overlap = std::min(source_column + 1.0, (sample + 1) * width) -
                             std::max<double>(source_column, sample * width);
      for (std::size_t row = 0; overlap > 0 && row < rows.rows(); ++row) {
        basis(row, sample) +=
            static_cast<float>(rows(row, source_column) * overlap / std::sqrt(width));
      }
    }
  }
  return basis;
}

/// Returns the row of `basis` that equals row `row` reversed, up to sign.
std::optional<MirrorEntry> find_reversed_row(const Matrix& basis, int row) {
  for (int other_row = 0; other_row < static_cast<int>(basis.rows()); ++other_row) {
    for (const float sign : {1.0F, -1.0F}) {
      const std::span<const float> values = basis.row(other_row);
      const auto is_close = [&](float a, float b) { return std::abs(sign * a - b) < 1e-4F; };
      if (std::equal(values.begin(), values.end(), basis.row(row).rbegin(), is_close)) {
        return MirrorEntry{other_row, sign};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Basis::Basis(Settings& settings, const Projection& family, Axis axis)
    : family_(family),
      custom_rows_(normalise_basis_rows(settings.get_matrix(axis.key, kMaxBasisSize))) {
  if (!is_custom()) {
    order_ =
        settings.get_int(axis.key, axis.default_order, {family.count_functions(0) > 0 ? 0 : 1, 16});
    if (count_functions() <= axis.sample_count) return;
    settings.reject_value(axis.key,
                          fmt::format("the basis requires {} {}, but the sampler's windows have {}",
                                      count_functions(), axis.unit, axis.sample_count));
  }
  const Matrix coarsest = sample_functions(axis.sample_count);
  for (std::size_t row = 0; row < custom_rows_.rows(); ++row) {
    if (compute_row_norm(coarsest.row(row)) > 0.1 * compute_row_norm(custom_rows_.row(row)))
      continue;
    settings.reject_value(
        axis.key, fmt::format("basis row {} has near-zero norm on windows of {} {}", row + 1,
                              axis.sample_count, axis.unit));
  }
}

int Basis::count_functions() const {
  return is_custom() ? static_cast<int>(custom_rows_.rows()) : family_.count_functions(order_);
}

Matrix Basis::sample_functions(int sample_count) const {
  return is_custom() ? resample_basis_rows(custom_rows_, sample_count)
                     : family_.build_basis(order_, sample_count);
}

std::vector<simd::BasisFunctionPair> Basis::list_function_pairs() const {
  std::vector<simd::BasisFunctionPair> function_pairs;
  for (int y_index = 0; y_index < count_functions(); ++y_index) {
    const int row_length = count_functions() - (has_all_pairs() ? 0 : y_index);
    for (int x_index = 0; x_index < row_length; ++x_index)
      function_pairs.push_back({x_index, y_index});
  }
  return function_pairs;
}

std::optional<Mirror> Basis::build_mirror() const {
  const Matrix functions = is_custom() ? custom_rows_ : sample_functions(count_functions());
  Mirror entries;
  for (const simd::BasisFunctionPair pair : list_function_pairs()) {
    const std::optional<MirrorEntry> reversed_match = find_reversed_row(functions, pair.x_index);
    if (!reversed_match) return std::nullopt;
    const int row_start = static_cast<int>(entries.size()) - pair.x_index;
    entries.push_back({row_start + reversed_match->source_index, reversed_match->sign});
  }
  return entries;
}

}  // namespace kinema
