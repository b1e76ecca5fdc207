#include "report/chart.h"

#include <algorithm>

#include "core/property.h"
#include "core/testing.h"

namespace kinema::report {
namespace {

std::vector<std::string> list_tick_labels(const Axis& axis) {
  std::vector<std::string> labels;
  labels.reserve(axis.ticks.size());
  for (const Axis::Tick& tick : axis.ticks) labels.push_back(tick.text);
  return labels;
}

TEST(Axis, HasRoundTicks) {
  using testing::ElementsAre;
  EXPECT_THAT(list_tick_labels(Axis::make_numeric(-0.13, 0.3)),
              ElementsAre("-0.2", "-0.1", "0", "0.1", "0.2", "0.3"));
  EXPECT_THAT(list_tick_labels(Axis::make_time_axis(3600)),
              ElementsAre("0 min", "10 min", "20 min", "30 min", "40 min", "50 min", "60 min"));
  EXPECT_THAT(list_tick_labels(Axis::make_time_axis(12)), testing::Contains("12 s"));
}

TEST(Axis, CoversAnyRangeWithBoundedTickCount) {
  EXPECT_TRUE(check_property([](int a, int b, bool is_degenerate) {
    const double scale = std::pow(10, *rc::gen::inRange(-12, 12));
    const double min_value = scale * std::min(a, b);
    const double max_value = is_degenerate ? min_value : scale * std::max(a, b);
    const Axis axis = Axis::make_numeric(min_value, max_value);
    RC_ASSERT(axis.normalise(min_value) > -1e-4 && axis.normalise(max_value) < 1 + 1e-4);
    RC_ASSERT(axis.ticks.size() >= 2U && axis.ticks.size() <= 8U);
  }));
}

TEST(Chart, DecimationKeepsEndpointsAndExtrema) {
  std::vector<ChartPoint> points(100'000);
  for (std::size_t index = 0; index < points.size(); ++index)
    points[index] = {index / 1e5, std::sin(index)};
  points[31'234].y = 7;
  points[77'777].y = -7;
  const std::vector<ChartPoint> decimated =
      decimate_points(points, Axis::make_unit_interval(), 100);
  EXPECT_LE(decimated.size(), 400U);
  EXPECT_THAT(decimated,
              testing::IsSupersetOf({points[0], points[31'234], points[77'777], points.back()}));
  EXPECT_TRUE(std::ranges::is_sorted(decimated, {}, &ChartPoint::x));
}

TEST(Chart, NanValueBreaksLine) {
  Chart chart(Axis::make_unit_interval(), Axis::make_unit_interval(), 100);
  chart.add_line({{0, 0}, {0.25, 1}, {0.5, NAN}, {1, 0.5}});
  EXPECT_THAT(chart.to_element("").to_html(),
              testing::HasSubstr(R"(d="M0 2000h0L500 0M2000 1000h0")"));
}

}  // namespace
}  // namespace kinema::report
