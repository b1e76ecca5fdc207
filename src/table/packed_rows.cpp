#include "table/packed_rows.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "simd/vectors.h"

namespace kinema {

TableLayout::TableLayout(std::vector<std::size_t> column_counts)
    : column_counts_(std::move(column_counts)), offsets_{sizeof(StepStatus)} {
  for (const std::size_t count : column_counts_)
    offsets_.push_back(offsets_.back() + sizeof(float) + count);
}

PackedRows TableLayout::pack_rows(std::span<const StepStatus> statuses,
                                  std::span<const Matrix> source_values) const {
  PackedRows rows(statuses.size() * row_bytes());
  std::vector<float> scaled;
  for (std::size_t row = 0; row < statuses.size(); ++row) {
    std::uint8_t* packed = &rows[row * row_bytes()];
    std::memcpy(packed, &statuses[row], sizeof(StepStatus));
    for (std::size_t source = 0; source < column_counts_.size(); ++source) {
      const std::span<const float> values = source_values[source].row(row);
      float scale = 1e-6F;
      for (const float value : values) scale = std::max(scale, std::abs(value));
      scaled.assign(values.size(), 0);
      simd::add_scaled(1 / scale, values, scaled);
      std::memcpy(packed + offsets_[source], &scale, sizeof scale);
      simd::quantise_values(
          scaled, reinterpret_cast<std::int8_t*>(packed + offsets_[source] + sizeof scale));
    }
  }
  return rows;
}

StepStatus TableLayout::unpack_status(PackedRowsView rows, std::size_t row) const {
  StepStatus status;
  std::memcpy(&status, &rows[row * row_bytes()], sizeof status);
  return status;
}

Matrix TableLayout::unpack_source(PackedRowsView rows, std::size_t source) const {
  Matrix values(count_rows(rows), column_counts_[source]);
  for (std::size_t row = 0; row < values.rows(); ++row) {
    const std::uint8_t* packed = &rows[row * row_bytes() + offsets_[source]];
    float scale = 0;
    std::memcpy(&scale, packed, sizeof scale);
    simd::dequantise_values(reinterpret_cast<const std::int8_t*>(packed + sizeof scale),
                            values.row(row));
    for (float& value : values.row(row)) value *= scale;
  }
  return values;
}

}  // namespace kinema
