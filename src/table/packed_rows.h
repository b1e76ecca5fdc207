#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kinema/matrix.h"

namespace kinema {

/// What the motion gate needs to know of a time step.
struct StepStatus {
  std::uint16_t moving_tube_count = 0;
  /// 1 if the frame has no contrast, as when it is black.
  std::uint16_t is_blank = 0;
};

/// Consecutive rows of a feature table. A row holds a StepStatus and then, for each source, a float
/// scale and one signed byte per column.
using PackedRows = std::vector<std::uint8_t>;
using PackedRowsView = std::span<const std::uint8_t>;

/// Packs and unpacks the rows of a feature table.
class TableLayout {
 public:
  explicit TableLayout(std::vector<std::size_t> column_counts);

  /// One per source.
  const std::vector<std::size_t>& column_counts() const { return column_counts_; }
  std::size_t row_bytes() const { return offsets_.back(); }
  std::size_t count_rows(PackedRowsView rows) const { return rows.size() / row_bytes(); }
  PackedRowsView slice_rows(PackedRowsView rows, std::size_t first, std::size_t count) const {
    return rows.subspan(first * row_bytes(), count * row_bytes());
  }

  /// `source_values` has a matrix per source, each with a row per status.
  PackedRows pack_rows(std::span<const StepStatus> statuses,
                       std::span<const Matrix> source_values) const;
  StepStatus unpack_status(PackedRowsView rows, std::size_t row) const;
  Matrix unpack_source(PackedRowsView rows, std::size_t source) const;

 private:
  std::vector<std::size_t> column_counts_;
  /// The byte offset of each source in a row, and last the size of a row.
  std::vector<std::size_t> offsets_;
};

/// Consecutive time steps of one video, from `start` to `end` in seconds.
struct TableSlice {
  double start = 0;
  double end = 0;
  PackedRows rows;
};

}  // namespace kinema
