#include "formats/table.h"

#include <algorithm>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/formula.h"

namespace kinema {
namespace {

constexpr std::size_t kMaxColumnCount = 16384;  // The column limit of spreadsheets.
constexpr std::size_t kMaxCellCount = 50'000'000;

/// Parses rows by RFC 4180, but allows spaces around quotes, and quotes inside unquoted cells.
class CsvRowParser {
 public:
  CsvRowParser(std::string_view text, char separator, std::size_t line)
      : remaining_(text), separator_(separator), line_(line) {}

  bool is_at_end() const { return remaining_.empty(); }
  bool has_unclosed_quote() const { return has_unclosed_quote_; }

  /// Empty cells at the row's end are dropped, so a blank row has none.
  Table::Row read_row() {
    Table::Row row{line_, {}};
    do {
      std::string cell = read_cell();
      // One cell over `kMaxColumnCount` is enough for the row to be rejected.
      if (row.cells.size() <= kMaxColumnCount) row.cells.push_back(std::move(cell));
    } while (consume_char(separator_));
    consume_char('\n');
    ++line_;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    return row;
  }

 private:
  bool consume_char(char expected) {
    if (!remaining_.starts_with(expected)) return false;
    remaining_.remove_prefix(1);
    return true;
  }

  std::string_view consume_until(char first, char second) {
    const auto end =
        std::ranges::find_if(remaining_, [&](char c) { return c == first || c == second; });
    const std::string_view consumed(remaining_.begin(), end);
    remaining_.remove_prefix(consumed.size());
    return consumed;
  }

  std::string read_cell() {
    while (consume_char(' ')) continue;
    std::string cell = consume_char('"') ? read_quoted_text() : "";
    cell += consume_until(separator_, '\n');
    return std::string(unescape_formula(trim_whitespace(cell)));
  }

  std::string read_quoted_text() {
    std::string quoted;
    while (true) {
      quoted += consume_until('"', '"');
      has_unclosed_quote_ = !consume_char('"');
      if (!consume_char('"')) break;
      quoted += '"';
    }
    line_ += std::ranges::count(quoted, '\n');
    return quoted;
  }

  std::string_view remaining_;
  char separator_;
  std::size_t line_;
  bool has_unclosed_quote_ = false;
};

/// Runs before any row is stored, because a cell uses far more memory than its text.
void check_table_size(CsvRowParser parser, std::size_t column_count, const std::string& file) {
  const std::size_t max_row_count = std::min(kMaxRowCount, kMaxCellCount / column_count);
  for (std::size_t row_count = 0; !parser.is_at_end();) {
    if (!parser.read_row().cells.empty() && ++row_count > max_row_count) {
      throw_error(ErrorCode::kLimitExceeded, "{}: more than {} rows, the limit for {} columns",
                  file, max_row_count, column_count);
    }
  }
}

void read_rows(CsvRowParser parser, Table& table, ErrorList& errors) {
  const std::vector<std::string>& columns = table.header.cells;
  const auto matches_column_name = [](const std::string& cell, const std::string& name) {
    return fold_case(cell) == name;
  };
  while (!parser.is_at_end()) {
    Table::Row row = parser.read_row();
    if (parser.has_unclosed_quote()) {
      errors.add(row.line, "a quote is opened and never closed");
    } else if (row.cells.size() > columns.size()) {
      errors.add(row.line, "{} cells under {} columns; put quotes around a cell with a separator",
                 row.cells.size(), columns.size());
    } else if (!row.cells.empty() && !std::ranges::equal(row.cells, columns, matches_column_name)) {
      row.cells.resize(columns.size());
      table.rows.push_back(std::move(row));
    }
  }
}

/// Parses each line separately, so that a stray quote affects only that line.
std::vector<Table::Row> read_preamble(std::string_view text, char separator) {
  std::vector<Table::Row> rows;
  for (std::size_t line = 1; !text.empty(); ++line) {
    Table::Row row = CsvRowParser(consume_line(text), separator, line).read_row();
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

std::optional<std::size_t> Table::find_column(std::string_view name) const {
  const auto found = std::ranges::find(header.cells, name);
  if (found == header.cells.end()) return std::nullopt;
  return found - header.cells.begin();
}

std::optional<Table> find_table(std::string_view text,
                                const std::vector<std::string>& required_columns,
                                ErrorList& errors) {
  std::string_view remaining = text;
  Table table;
  const auto has_column = [&](const std::string& name) {
    return table.find_column(name).has_value();
  };
  for (std::size_t line_number = 1; !remaining.empty() && line_number <= kMaxHeaderLine;
       ++line_number) {
    const std::string_view preamble = text.substr(0, text.size() - remaining.size());
    const std::string line = fold_case(consume_line(remaining));
    for (const char separator : {',', ';', '\t', '|'}) {
      table.header = CsvRowParser(line, separator, line_number).read_row();
      if (!std::ranges::all_of(required_columns, has_column)) continue;
      if (table.header.cells.size() > kMaxColumnCount) {
        throw_error(ErrorCode::kLimitExceeded, "{}:{}: more than {} columns", errors.current_file(),
                    line_number, kMaxColumnCount);
      }
      const CsvRowParser row_parser(remaining, separator, line_number + 1);
      check_table_size(row_parser, table.header.cells.size(), errors.current_file());
      table.preamble = read_preamble(preamble, separator);
      read_rows(row_parser, table, errors);
      return table;
    }
  }
  return std::nullopt;
}

}  // namespace kinema
