#pragma once

#include "demo/actions.h"
#include "demo/paint.h"

namespace kinema::demo {

/// The parameters of one synthetic person, constant across their clips.
struct Figure {
  explicit Figure(Random random);

  /// Scale factors, each about 1.
  double height_scale;
  double width_scale;
  double speed_scale;
  double amplitude;
  /// Hip height as a fraction of body height.
  double leg_length;
  Colour skin;
  Colour hair;
  Colour shirt;
  Colour trousers;
  Colour shoes;
  bool long_sleeves;
  bool shorts;
};

/// The position and orientation of a figure in the frame.
struct Placement {
  cv::Point2d ground;
  /// Standing height in pixels.
  double height;
  /// In radians: 0 faces right, pi/2 the camera, and pi left.
  double heading;
  /// If true, the feet stay above `ground`; otherwise the hips do.
  bool feet_planted;
};

void paint_figure(cv::Mat& canvas, const Figure& figure, const Pose& pose,
                  const Placement& placement);

}  // namespace kinema::demo
