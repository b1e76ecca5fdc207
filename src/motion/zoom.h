#pragma once

#include <span>

#include "core/image.h"

namespace kinema {

/// A virtual camera that zooms in on a small actor, so that it covers as many working pixels as a
/// large one. The view always contains all motion, and changes as rarely as possible.
class AutoZoom {
 public:
  /// Zooms by at most `max_magnification`, until the motion covers about `fill_fraction` of the
  /// view's height.
  AutoZoom(double max_magnification, double fill_fraction)
      : max_magnification_(max_magnification), fill_fraction_(fill_fraction) {}

  /// Returns the view for an interval of `seconds`, given a few of its uncropped `frames` in order.
  /// `gain` is that of the tone curve that the view will get.
  Region update_view(std::span<const Image> frames, double seconds, float gain = 1);

 private:
  double max_magnification_;
  double fill_fraction_;
  /// The size of the moving region, as a fraction of the frame. It decays slowly, because only part
  /// of an actor may move for some time.
  double motion_extent_ = 0;
  /// The median cell change in the previous interval.
  float previous_noise_ = 1;
  Region view_;
};

}  // namespace kinema
