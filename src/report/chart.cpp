#include "report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/components.h"

namespace kinema::report {
namespace {

/// Paths use integer coordinates in a square viewBox with this side.
constexpr double kViewBoxSide = 2000;
/// Limited by the number of tick labels that fit a phone screen.
constexpr double kMaxTickIntervals = 6;

// These counts match style.css. They are coprime, so 35 series have distinct styles.
constexpr std::size_t kColourCount = 7;
constexpr std::size_t kDashPatternCount = 5;

/// Returns the smallest value of 1, 2 or 5 times a power of ten that is at least `min_step`.
double round_up_tick_step(double min_step) {
  const double power = std::pow(10, std::floor(std::log10(min_step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= min_step) return factor * power;
  }
  return 10 * power;
}

bool is_finite(ChartPoint point) { return std::isfinite(point.x) && std::isfinite(point.y); }

Element make_axis_grid(const Axis& x, const Axis& y) {
  Element grid("g", "grid");
  for (const auto& [value, text] : x.ticks) {
    const std::string position = format_svg_percent(x.normalise(value));
    grid.add(Element("line")
                 .set_attribute("x1", position)
                 .set_attribute("x2", position)
                 .set_attribute("y2", "100%"));
    grid.add(Element("text", "x")
                 .set_attribute("x", position)
                 .set_attribute("y", "100%")
                 .set_attribute("dy", "1.4em")
                 .add(text));
  }
  for (const auto& [value, text] : y.ticks) {
    const std::string position = format_svg_percent(1 - y.normalise(value));
    grid.add(Element("line")
                 .set_attribute("y1", position)
                 .set_attribute("y2", position)
                 .set_attribute("x2", "100%"));
    grid.add(Element("text", "y")
                 .set_attribute("x", "-0.5em")
                 .set_attribute("y", position)
                 .set_attribute("dy", "0.35em")
                 .add(text));
  }
  return grid;
}

}  // namespace

Axis Axis::make_numeric(double min_value, double max_value) {
  if (max_value - min_value <= 1e-9 * std::abs(max_value)) {
    const double margin = max_value == 0 ? 1 : std::abs(max_value) / 2;
    return make_numeric(min_value - margin, max_value + margin);
  }
  const double step = round_up_tick_step((max_value - min_value) / kMaxTickIntervals);
  // The epsilon avoids an extra tick when a bound equals a tick up to rounding error.
  const long long first_tick = std::llround(std::floor(min_value / step + 1e-6));
  const long long last_tick = std::llround(std::ceil(max_value / step - 1e-6));
  Axis axis{first_tick * step, last_tick * step};
  for (long long tick = first_tick; tick <= last_tick; ++tick) {
    axis.ticks.push_back({tick * step, fmt::format("{:g}", tick * step)});
  }
  return axis;
}

Axis Axis::make_unit_interval() { return {0, 1, {{0, "0"}, {0.5, "0.5"}, {1, "1"}}}; }

Axis Axis::make_time_axis(double seconds) {
  struct TimeUnit {
    double seconds;
    const char* name;
  };
  TimeUnit unit{1, "s"};
  for (const TimeUnit larger : {TimeUnit{60, "min"}, TimeUnit{3600, "h"}, TimeUnit{86400, "d"}}) {
    if (seconds > 3 * larger.seconds) unit = larger;
  }
  Axis axis{0, seconds > 0 ? seconds : 1};
  const double step = round_up_tick_step(axis.max / unit.seconds / kMaxTickIntervals);
  for (int tick = 0; tick * step * unit.seconds <= axis.max; ++tick) {
    axis.ticks.push_back(
        {tick * step * unit.seconds, fmt::format("{:g} {}", tick * step, unit.name)});
  }
  return axis;
}

std::vector<ChartPoint> decimate_points(const std::vector<ChartPoint>& points, const Axis& x,
                                        int column_count) {
  const auto compute_column = [&](ChartPoint point) {
    return std::floor(x.normalise(point.x) * column_count);
  };
  std::vector<ChartPoint> decimated;
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first + 1, points.end(), [&](ChartPoint point) {
      return !is_finite(*first) || !is_finite(point) ||
             compute_column(point) != compute_column(*first);
    });
    const auto [min_point, max_point] = std::ranges::minmax_element(first, end, {}, &ChartPoint::y);
    for (auto current = first; current != end; ++current) {
      if (current == first || current == min_point || current == max_point || current + 1 == end)
        decimated.push_back(*current);
    }
    first = end;
  }
  return decimated;
}

Chart::Chart(Axis x, Axis y, int column_count)
    : x_(std::move(x)), y_(std::move(y)), column_count_(column_count) {}

std::string Chart::format_position(ChartPoint point) const {
  return fmt::format("{:.0f} {:.0f}", kViewBoxSide * x_.normalise(point.x),
                     kViewBoxSide * (1 - y_.normalise(point.y)));
}

void Chart::add_path(Literal css_class, const std::string& path_data) {
  paths_.add(make_series_element("g", series_index_)
                 .add(Element("path", css_class).set_attribute("d", path_data)));
}

void Chart::add_line(const std::vector<ChartPoint>& points) {
  std::string path_data;
  bool is_line_open = false;
  for (const ChartPoint point : decimate_points(points, x_, column_count_)) {
    if (is_finite(point))
      path_data +=
          fmt::format(fmt::runtime(is_line_open ? "L{}" : "M{}h0"), format_position(point));
    is_line_open = is_finite(point);
  }
  add_path("line", path_data);
}

void Chart::add_area(const std::vector<ChartPoint>& points) {
  if (points.empty()) return;
  std::string path_data = 'M' + format_position({points.front().x, y_.min});
  for (const ChartPoint point : decimate_points(points, x_, column_count_))
    path_data += 'L' + format_position(point);
  add_path("area", path_data + 'L' + format_position({points.back().x, y_.min}));
}

void Chart::add_dots(const std::vector<ChartPoint>& points) {
  std::string path_data;
  for (const ChartPoint point : points) {
    if (is_finite(point)) path_data += fmt::format("M{}h0", format_position(point));
  }
  add_path("dots", path_data);
}

Element Chart::to_element(std::string_view description) const {
  return Element("svg", "chart")
      .set_attribute("role", "img")
      .set_attribute("aria-label", description)
      .add(make_axis_grid(x_, y_))
      .add(Element("svg")
               .set_attribute("viewBox", fmt::format("0 0 {0} {0}", kViewBoxSide))
               .set_attribute("preserveAspectRatio", "none")
               .add(paths_));
}

Element make_series_element(Literal tag, std::size_t series_index) {
  return Element(tag).set_attribute("class", fmt::format("c{} d{}", series_index % kColourCount,
                                                         series_index % kDashPatternCount));
}

Element make_legend_entry(std::size_t series_index, std::string_view name) {
  return make_series_element("li", series_index)
      .add(Element("svg").add(Element("path", "line").set_attribute("d", "M2 6h30")))
      .add(make_bidi_isolate(name));
}

std::string format_svg_percent(double fraction) { return fmt::format("{:.2f}%", 100 * fraction); }

}  // namespace kinema::report
