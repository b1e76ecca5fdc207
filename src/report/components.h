#pragma once

// HTML components shared by all reports, styled by style.css.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/element.h"

namespace kinema::report {

/// The placeholder for an undefined value.
inline constexpr std::string_view kNoValue = "–";

/// "94.4%", or `kNoValue`.
std::string format_optional_percent(std::optional<double> fraction);
/// "0.812", or `kNoValue`.
std::string format_coefficient(std::optional<double> value);
/// "12.3 s" under a minute; then "4:05.2" and "1:04:05".
std::string format_duration(double seconds);
/// "walk, wave".
std::string join_with_commas(const std::vector<std::string>& names);

/// Wraps a label or file name in <bdi>, so right-to-left text does not reorder its surroundings.
Element make_bidi_isolate(std::string_view name);
Element make_section(std::string_view title, std::string_view caption = "");
/// Returns a <details> element, initially collapsed.
Element make_collapsible(std::string_view summary, const Element& content);
/// Returns a highlighted paragraph that starts with `lead` in bold.
Element make_warning(std::string_view lead, std::string_view text);
/// Returns one metric of the headline. The first in a report has the largest font.
Element make_headline_metric(std::string_view value, std::string_view metric_name,
                             std::string_view remark = "");
/// Returns a bar filled to `fraction`, followed by the text `value`.
Element make_bar(double fraction, std::string_view value);

/// An HTML <dl> of names and values.
class DefinitionList {
 public:
  /// Skips the entry if `value` is empty.
  DefinitionList& add(std::string_view name, std::string_view value);
  const Element& element() const { return element_; }

 private:
  Element element_{"dl", "facts"};
};

class HtmlTable {
 public:
  enum class Align { kLeft, kRight };
  struct Heading {
    std::string title;
    Align align = Align::kRight;
  };

  explicit HtmlTable(const std::vector<Heading>& headings);

  /// Each of these appends one cell, and starts a new row after the last column.
  HtmlTable& add_cell(const Element& content);
  HtmlTable& add_text(std::string_view value);
  HtmlTable& add_name(std::string_view value) { return add_cell(make_bidi_isolate(value)); }
  HtmlTable& add_count(std::size_t value) { return add_text(std::to_string(value)); }
  HtmlTable& add_fraction(std::optional<double> fraction);

  Element to_element() const;

 private:
  std::vector<Align> aligns_;
  Element head_{"tr"};
  Element body_{"tbody"};
  Element row_{"tr"};
  std::size_t column_index_ = 0;
};

}  // namespace kinema::report
