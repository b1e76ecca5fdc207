#include "report/result_table.h"

#include <fmt/format.h>

#include <cmath>

#include "kinema/text.h"
#include "report/components.h"
#include "report/privacy.h"

namespace kinema::report {

std::string format_result_value(double value, ResultTable::Unit unit) {
  using Unit = ResultTable::Unit;
  if (!std::isfinite(value)) return std::string(kNoValue);
  if (unit == Unit::kFraction) return format_percent(value);
  if (unit == Unit::kSeconds) return format_duration(value);
  if (unit == Unit::kCount || std::abs(value) >= 1000) return fmt::format("{:.0f}", value);
  return fmt::format("{:.4g}", value);
}

Element make_result_table(const ResultTable& result) {
  using Unit = ResultTable::Unit;
  std::vector<HtmlTable::Heading> headings;
  std::size_t fraction_column_count = 0;
  for (const auto& [key, title, unit] : result.columns) {
    headings.push_back(
        {title, unit == Unit::kText ? HtmlTable::Align::kLeft : HtmlTable::Align::kRight});
    fraction_column_count += unit == Unit::kFraction;
  }
  HtmlTable table(headings);
  for (const std::vector<ResultTable::Cell>& row : result.rows) {
    for (std::size_t column = 0; column < headings.size(); ++column) {
      const Unit unit = result.columns[column].unit;
      if (const auto* text = std::get_if<std::string>(&row.at(column))) {
        table.add_name(redact_text(*text));
      } else if (const auto* value = std::get_if<double>(&row[column])) {
        const bool has_bar =
            unit == Unit::kFraction && fraction_column_count <= 3 && std::isfinite(*value);
        has_bar ? table.add_fraction(*value) : table.add_text(format_result_value(*value, unit));
      } else {
        table.add_text(kNoValue);
      }
    }
  }
  return table.to_element();
}

Element make_result_table_section(const ResultTable& result) {
  return make_section(result.title, result.caption).add(make_result_table(result));
}

}  // namespace kinema::report
