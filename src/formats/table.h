#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/error_list.h"

namespace kinema {

inline constexpr std::size_t kMaxRowCount = 2'000'000;
/// The last line on which a header is recognized.
inline constexpr std::size_t kMaxHeaderLine = 1000;

/// A table of delimiter-separated values, exported by a spreadsheet or typed manually.
struct Table {
  struct Row {
    std::size_t line = 0;
    /// One for each column, trimmed.
    std::vector<std::string> cells;
  };

  /// The non-blank rows above the header, such as titles. They may have any number of cells.
  std::vector<Row> preamble;
  /// Its cells are the columns' names, in lower case.
  Row header;
  /// Without blank rows and repeats of the header.
  std::vector<Row> rows;

  std::optional<std::size_t> find_column(std::string_view name) const;
};

/// The header is the first line that has all `required_columns`, separated by commas, semicolons,
/// tabs or pipes; it determines the separator. Returns nullopt if `text`, which must have LF line
/// endings, has no such line. A malformed row is reported to `errors` and omitted.
std::optional<Table> find_table(std::string_view text,
                                const std::vector<std::string>& required_columns,
                                ErrorList& errors);

}  // namespace kinema
