#pragma once

// SVG charts. Ticks are positioned in percent and only the paths are scaled, so a chart fits any
// width with a constant font size.

#include <string>
#include <vector>

#include "report/element.h"

namespace kinema::report {

struct Axis {
  struct Tick {
    double value = 0;
    std::string text;
  };

  /// Covers [`min_value`, `max_value`], extended to round tick values.
  static Axis make_numeric(double min_value, double max_value);
  /// From 0 to 1.
  static Axis make_unit_interval();
  /// From 0 to `seconds`, with ticks at round times.
  static Axis make_time_axis(double seconds);

  /// Maps `value` linearly, from [`min`, `max`] to [0, 1].
  double normalise(double value) const { return (value - min) / (max - min); }

  double min = 0;
  double max = 1;
  std::vector<Tick> ticks{};
};

struct ChartPoint {
  double x = 0;
  double y = 0;

  bool operator==(const ChartPoint&) const = default;
};

/// M4 decimation: divides `x` into `column_count` bins, and keeps the first, minimum, maximum and
/// last of the consecutive points in each. The line is unchanged at that pixel width.
std::vector<ChartPoint> decimate_points(const std::vector<ChartPoint>& points, const Axis& x,
                                        int column_count);

class Chart {
 public:
  /// `column_count` is the approximate maximum width in pixels.
  Chart(Axis x, Axis y, int column_count);

  /// A non-finite point breaks the line. An isolated point is drawn as a dot.
  void add_line(const std::vector<ChartPoint>& points);
  /// Fills the area between `points` and the x axis.
  void add_area(const std::vector<ChartPoint>& points);
  void add_dots(const std::vector<ChartPoint>& points);
  /// Selects the colour and dash pattern of subsequent paths.
  void select_series(std::size_t series_index) { series_index_ = series_index; }

  /// `description` is the accessible label (aria-label).
  Element to_element(std::string_view description) const;

 private:
  std::string format_position(ChartPoint point) const;
  void add_path(Literal css_class, const std::string& path_data);

  Axis x_;
  Axis y_;
  int column_count_;
  std::size_t series_index_ = 0;
  Element paths_;
};

/// Returns a `tag` element with the colour and dash pattern of `series_index`.
Element make_series_element(Literal tag, std::size_t series_index);
/// Returns a line sample of `series_index`, followed by `name`.
Element make_legend_entry(std::size_t series_index, std::string_view name);
/// Formats `fraction` with sub-pixel precision: "12.50%" for 0.125.
std::string format_svg_percent(double fraction);

}  // namespace kinema::report
