#pragma once

#include <opencv2/core.hpp>

#include "core/random.h"

namespace kinema::demo {

/// Red, green and blue, from 0 to 255.
using Colour = cv::Scalar;

/// A random linear interpolation between `a` and `b`.
Colour sample_colour_between(Random& random, const Colour& a, const Colour& b);
/// A random colour with each channel uniform between `min_value` and `max_value`.
Colour sample_colour(Random& random, double min_value, double max_value);

/// Fills the convex hull of two discs, anti-aliased and with subpixel precision, so that slow
/// motion is smooth.
void paint_capsule(cv::Mat& canvas, cv::Point2d from, double from_radius, cv::Point2d to,
                   double to_radius, const Colour& colour);

inline void paint_disc(cv::Mat& canvas, cv::Point2d centre, double radius, const Colour& colour) {
  paint_capsule(canvas, centre, radius, centre, radius, colour);
}

}  // namespace kinema::demo
