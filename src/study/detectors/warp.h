#pragma once

#include "core/image.h"
#include "study/detectors/boxes.h"

namespace kinema::detectors {

/// A linear transform about the image centre: x' = xx x + xy y, and y' = yx x + yy y.
struct Warp {
  double xx = 1;
  double xy = 0;
  double yx = 0;
  double yy = 1;

  /// The thesis's eq. 3.36 and 3.37.
  static Warp make_rotation(double degrees);
  static Warp make_shear(double vertical, double horizontal) {
    return {1, horizontal, vertical, 1};
  }
  static Warp make_subsampling(double factor) { return {1 / factor, 0, 0, 1 / factor}; }

  /// The bounding size of the warped image, so that no feature is cropped.
  Size compute_canvas_size(Size original) const;
  /// Pixels outside the warped image are black.
  Image apply(const Image& original) const;
  /// Maps `box` from canvas to original coordinates. The result is axis-aligned, and has the volume
  /// of the box's preimage.
  Box apply_inverse(Box box, Size original) const;

 private:
  bool is_axis_aligned() const { return xy == 0 && yx == 0; }
};

}  // namespace kinema::detectors
