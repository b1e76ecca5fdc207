#pragma once

#include "demo/paint.h"

namespace kinema::demo {

/// A static background, a park or a hall, and simulated sensor noise.
class Scene {
 public:
  Scene(cv::Size size, Random random);

  /// Starts a frame: the background, with a soft shadow of `radius` pixels around `ground`.
  void paint_background(cv::Mat& canvas, cv::Point2d ground, double radius) const;
  /// Adds noise to a finished frame, different on each call.
  void add_noise(cv::Mat& canvas);

 private:
  Random random_;
  cv::Mat background_;
  /// Larger than a frame; each frame uses a random crop.
  cv::Mat noise_;
};

}  // namespace kinema::demo
