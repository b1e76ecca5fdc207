#include "classify/parts.h"

#include <algorithm>

#include "classify/gram.h"

namespace kinema {

JoinedParts::JoinedParts(const ClassificationTask& task, MatrixView signatures) {
  const std::size_t first_column = task.parts.front().first_column;
  if (first_column + task.count_features() ==
      task.parts.back().first_column + task.parts.back().column_count) {
    rows_ = signatures.slice_cols(first_column, task.count_features());
    return;
  }
  copy_ = Matrix(signatures.rows, task.count_features());
  for (std::size_t row = 0; row < signatures.rows; ++row) {
    auto destination = copy_.row(row).begin();
    for (const SignaturePart& part : task.parts) {
      destination =
          std::ranges::copy(signatures.row(row).subspan(part.first_column, part.column_count),
                            destination)
              .out;
    }
  }
  rows_ = copy_;
}

bool is_zero_signature(const ClassificationTask& task, std::span<const float> signature) {
  return std::ranges::all_of(task.parts, [&](const SignaturePart& part) {
    return std::ranges::all_of(signature.subspan(part.first_column, part.column_count),
                               [](float value) { return value == 0; });
  });
}

std::vector<float> compute_stored_row_measures(simd::PairwiseMeasure measure,
                                               std::span<const float> signature,
                                               const ClassificationTask& task) {
  std::vector<float> sums(task.stored_rows.rows);
  for (const SignaturePart& part : task.parts) {
    const std::vector<float> terms =
        compute_row_measures(measure, signature.subspan(part.first_column, part.column_count),
                             task.stored_rows.slice_cols(part.first_column, part.column_count));
    std::ranges::transform(sums, terms, sums.begin(), std::plus());
  }
  return sums;
}

}  // namespace kinema
