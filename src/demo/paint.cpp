#include "demo/paint.h"

#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace kinema::demo {

Colour sample_colour_between(Random& random, const Colour& a, const Colour& b) {
  return a + (b - a) * random.sample_uniform();
}

Colour sample_colour(Random& random, double min_value, double max_value) {
  return {random.sample_uniform(min_value, max_value), random.sample_uniform(min_value, max_value),
          random.sample_uniform(min_value, max_value)};
}

void paint_capsule(cv::Mat& canvas, cv::Point2d from, double from_radius, cv::Point2d to,
                   double to_radius, const Colour& colour) {
  using std::numbers::pi;
  constexpr int kFractionBits = 6;
  constexpr int kArcSegmentCount = 8;
  std::vector<cv::Point> outline;
  const auto add_half_circle = [&](cv::Point2d centre, double radius, double centre_angle) {
    for (int step = 0; step <= kArcSegmentCount; ++step) {
      const double angle = centre_angle - pi / 2 + pi * step / kArcSegmentCount;
      const cv::Point2d point = centre + radius * cv::Point2d(std::cos(angle), std::sin(angle));
      outline.emplace_back(point * (1 << kFractionBits));
    }
  };
  const double heading = std::atan2(to.y - from.y, to.x - from.x);
  add_half_circle(to, to_radius, heading);
  add_half_circle(from, from_radius, heading + pi);
  cv::fillConvexPoly(canvas, outline, colour, cv::LINE_AA, kFractionBits);
}

}  // namespace kinema::demo
