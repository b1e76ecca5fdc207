#include "report/components.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "kinema/text.h"

namespace kinema::report {
namespace {

Element make_aligned_cell(Literal tag, HtmlTable::Align align) {
  return align == HtmlTable::Align::kLeft ? Element(tag, "words") : Element(tag);
}

}  // namespace

std::string format_optional_percent(std::optional<double> fraction) {
  return fraction ? format_percent(*fraction) : std::string(kNoValue);
}

std::string format_coefficient(std::optional<double> value) {
  return value ? fmt::format("{:.3f}", *value) : std::string(kNoValue);
}

std::string format_duration(double seconds) {
  const long long tenths = std::llround(seconds * 10);
  if (tenths < 600) return fmt::format("{:.1f} s", seconds);
  if (tenths < 36000)
    return fmt::format("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
  return fmt::format("{}:{:02}:{:02}", tenths / 36000, tenths / 600 % 60, tenths / 10 % 60);
}

std::string join_with_commas(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ", ") + name;
  return list;
}

Element make_bidi_isolate(std::string_view name) { return Element("bdi").add(name); }

Element make_section(std::string_view title, std::string_view caption) {
  Element heading("header");
  heading.add(Element("h2").add(title));
  if (!caption.empty()) heading.add(Element("p", "caption").add(caption));
  return Element("section").add(heading);
}

Element make_collapsible(std::string_view summary, const Element& content) {
  return Element("details").add(Element("summary").add(summary)).add(content);
}

Element make_warning(std::string_view lead, std::string_view text) {
  return Element("p", "caution").add(Element("strong").add(lead)).add(" ").add(text);
}

Element make_headline_metric(std::string_view value, std::string_view metric_name,
                             std::string_view remark) {
  Element metric("div");
  metric.add(Element("strong").add(value)).add(Element("span").add(metric_name));
  if (!remark.empty()) metric.add(Element("small").add(remark));
  return metric;
}

Element make_bar(double fraction, std::string_view value) {
  return Element("span", "bar")
      .add(Element("i").set_attribute("style",
                                      "--share:" + format_percent(std::clamp(fraction, 0.0, 1.0))))
      .add(Element("span").add(value));
}

DefinitionList& DefinitionList::add(std::string_view name, std::string_view value) {
  if (!value.empty()) element_.add(Element("dt").add(name)).add(Element("dd").add(value));
  return *this;
}

HtmlTable::HtmlTable(const std::vector<Heading>& headings) {
  for (const auto& [title, align] : headings) {
    aligns_.push_back(align);
    head_.add(make_aligned_cell("th", align).add(title));
  }
}

HtmlTable& HtmlTable::add_cell(const Element& content) {
  row_.add(make_aligned_cell("td", aligns_[column_index_]).add(content));
  column_index_ = (column_index_ + 1) % aligns_.size();
  if (column_index_ == 0) body_.add(std::exchange(row_, Element("tr")));
  return *this;
}

HtmlTable& HtmlTable::add_text(std::string_view value) { return add_cell(Element().add(value)); }

HtmlTable& HtmlTable::add_fraction(std::optional<double> fraction) {
  return fraction ? add_cell(make_bar(*fraction, format_percent(*fraction))) : add_text(kNoValue);
}

Element HtmlTable::to_element() const {
  assert(column_index_ == 0);
  return Element("div", "scrolls")
      .add(Element("table").add(Element("thead").add(head_)).add(body_));
}

}  // namespace kinema::report
