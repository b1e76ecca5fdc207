#include "cli/findings_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "cli/json.h"
#include "cli/model_text.h"
#include "cli/table.h"
#include "cli/text.h"

namespace kinema::cli {
namespace {

std::string wrap_text(const std::string& sentences, std::size_t width) {
  std::string text;
  std::string line;
  std::istringstream words(escape_text(sentences));
  for (std::string word; words >> word;) {
    if (!line.empty() && get_display_width(line) + 1 + get_display_width(word) > width) {
      text += std::exchange(line, "") + '\n';
    }
    line += (line.empty() ? "" : " ") + word;
  }
  return line.empty() ? text : text + line + '\n';
}

/// Returns one decimal count for all of `column`, so that decimal points align: the minimum that
/// shows each value exactly, or else to 3 significant digits (2 if 3 would need more than 2
/// decimals).
int compute_decimal_count(const ResultTable& table, std::size_t column) {
  constexpr int kMaxDecimals = 6;
  int decimals = 0;
  for (const auto& row : table.rows) {
    const double* value = std::get_if<double>(&row[column]);
    for (; value != nullptr && decimals < kMaxDecimals; ++decimals) {
      const double scaled_value = std::abs(*value) * std::pow(10, decimals);
      const bool is_exact = std::abs(scaled_value - std::round(scaled_value)) < 1e-9;
      if (is_exact || scaled_value >= (decimals < 2 ? 100 : 10)) break;
    }
  }
  return decimals;
}

std::string format_cell(const ResultTable::Cell& cell, ResultTable::Unit unit, int decimals) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  const double* value = std::get_if<double>(&cell);
  if (value == nullptr) return "-";
  if (unit == ResultTable::Unit::kFraction) return format_percent(*value);
  if (unit == ResultTable::Unit::kSeconds) return fmt::format("{:.1f} s", *value);
  return fmt::format("{:.{}f}", *value, unit == ResultTable::Unit::kCount ? 0 : decimals);
}

std::string format_result_table(const ResultTable& table) {
  std::string alignments;
  std::vector<std::string> titles;
  std::vector<int> decimals;
  for (const ResultTable::Column& column : table.columns) {
    alignments += column.unit == ResultTable::Unit::kText ? 'l' : 'r';
    titles.push_back(column.title);
    decimals.push_back(compute_decimal_count(table, decimals.size()));
  }
  TextTable text_table(alignments);
  text_table.add_row(std::move(titles));
  for (const auto& row : table.rows) {
    std::vector<std::string> cells;
    for (std::size_t column = 0; column < row.size(); ++column) {
      cells.push_back(format_cell(row[column], table.columns[column].unit, decimals[column]));
    }
    text_table.add_row(std::move(cells));
  }
  return text_table.to_string();
}

}  // namespace

std::string format_result_section(const ResultTable& table, std::size_t width) {
  return fmt::format("{}\n{}{}", escape_text(table.title), format_result_table(table),
                     wrap_text(table.caption, width));
}

std::string format_findings(const Findings& findings, std::size_t width) {
  std::string text = escape_text(findings.title) + "\n\n";
  for (const std::string& sentences : findings.method) text += wrap_text(sentences, width);
  text += format_skipped_clips(findings.skipped);
  for (const ResultTable& table : findings.tables)
    text += '\n' + format_result_section(table, width);
  return text;
}

void print_findings(const Findings& findings, const CommonArguments& arguments, Console& console) {
  constexpr std::size_t kMaxLineWidth = 100;
  console.print(
      arguments.use_json
          ? format_json_line(findings)
          : format_findings(findings, std::min(Console::get_terminal_width(), kMaxLineWidth)));
  arguments.write_report(findings);
}

}  // namespace kinema::cli
