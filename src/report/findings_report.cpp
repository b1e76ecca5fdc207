#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kinema/report.h"
#include "kinema/text.h"
#include "report/chart.h"
#include "report/components.h"
#include "report/page.h"
#include "report/privacy.h"
#include "report/result_table.h"

namespace kinema {
namespace report {
namespace {

using Unit = ResultTable::Unit;

constexpr std::size_t kMaxBarCount = 12;
constexpr int kPlotColumns = 1000;
/// Lines with at most this many points are treated as measurements, and each point is marked.
constexpr std::size_t kMaxMarkedPoints = 15;

/// Returns the headline metrics, with the titles, units and order of the table columns.
std::vector<ResultTable::Column> collect_headline_columns(const Findings& findings) {
  std::vector<ResultTable::Column> columns;
  const auto add_if_headline = [&](const ResultTable::Column& column) {
    if (findings.headline.contains(column.key) &&
        std::ranges::count(columns, column.key, &ResultTable::Column::key) == 0) {
      columns.push_back(column);
    }
  };
  for (const ResultTable& table : findings.tables)
    std::ranges::for_each(table.columns, add_if_headline);
  for (const auto& [metric, values] : findings.headline) {
    std::string title = metric;
    std::ranges::replace(title, '_', ' ');
    add_if_headline({metric, title, Unit::kNumber});
  }
  return columns;
}

Element make_ranking_chart(const ResultTable::Column& metric,
                           const std::map<std::string, double>& values) {
  std::vector<std::pair<std::string, double>> ranked(values.begin(), values.end());
  std::erase_if(ranked, [](const auto& entry) { return !std::isfinite(entry.second); });
  if (ranked.empty()) return {};
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  std::string title = metric.title;
  if (ranked.size() > kMaxBarCount) {
    title += fmt::format(": the highest {} of {}", kMaxBarCount, ranked.size());
    ranked.resize(kMaxBarCount);
  }
  const double full_scale = metric.unit == Unit::kFraction ? 1 : ranked.front().second;
  Element bars("dl");
  for (const auto& [entry_name, value] : ranked) {
    bars.add(Element("dt").add(redact_text(entry_name)))
        .add(Element("dd").add(make_bar(full_scale > 0 ? value / full_scale : 0,
                                        format_result_value(value, metric.unit))));
  }
  return Element("figure").add(Element("h3").add(title)).add(bars);
}

Axis make_plot_axis(const Plot& plot, std::vector<double> Plot::Line::*values) {
  double min_value = INFINITY;
  double max_value = -INFINITY;
  for (const Plot::Line& line : plot.lines) {
    for (const double value : line.*values) {
      if (!std::isfinite(value)) continue;
      min_value = std::min(min_value, value);
      max_value = std::max(max_value, value);
    }
  }
  return min_value <= max_value ? Axis::make_numeric(min_value, max_value)
                                : Axis::make_unit_interval();
}

Element make_plot_figure(const Plot& plot) {
  Chart chart(make_plot_axis(plot, &Plot::Line::x), make_plot_axis(plot, &Plot::Line::y),
              kPlotColumns);
  Element legend("ul", "legend");
  for (std::size_t series_index = 0; series_index < plot.lines.size(); ++series_index) {
    const auto& [name, x, y] = plot.lines[series_index];
    std::vector<ChartPoint> points(x.size());
    for (std::size_t index = 0; index < x.size(); ++index) points[index] = {x[index], y.at(index)};
    chart.select_series(series_index);
    chart.add_line(points);
    if (points.size() <= kMaxMarkedPoints) chart.add_dots(points);
    if (!name.empty()) legend.add(make_legend_entry(series_index, name));
  }
  return Element("figure")
      .add(Element("h2").add(plot.title))
      .add(Element("p", "y-title").add(plot.y_label))
      .add(Element("div", "frame").add(chart.to_element(plot.title)))
      .add(Element("p", "x-title").add(plot.x_label))
      .add(legend)
      .add(Element("figcaption", "caption").add(plot.caption));
}

Element make_findings_content(const Findings& findings) {
  Element rankings("div", "rankings");
  for (const ResultTable::Column& metric : collect_headline_columns(findings)) {
    rankings.add(make_ranking_chart(metric, findings.headline.at(metric.key)));
  }
  Element method("ul", "notes");
  for (const std::string& sentence : findings.method) {
    method.add(Element("li").add(redact_text(sentence)));
  }
  Element plots("section", "plots");
  for (const Plot& plot : findings.plots) plots.add(make_plot_figure(plot));

  Element content;
  for (const Element* part : {&rankings, &method, &plots}) {
    if (!part->empty()) content.add(*part);
  }
  for (const ResultTable& table : findings.tables) content.add(make_result_table_section(table));
  return content;
}

}  // namespace
}  // namespace report

void write_report(const std::filesystem::path& file, const Findings& findings,
                  const ReportOptions& options) {
  report::write_page(file,
                     {.kind = "Study",
                      .title = findings.title,
                      .content = report::make_findings_content(findings),
                      .skipped = findings.skipped,
                      .recipe_toml = findings.recipe},
                     options);
}

}  // namespace kinema
