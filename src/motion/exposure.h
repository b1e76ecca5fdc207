#pragma once

#include <span>

#include "core/image.h"

namespace kinema {

/// Adds a multiple of the square root to each intensity, such that the slope at `pivot` is `gain`.
/// The square root evens out photon noise, and does not clip: results may lie outside [0, 1].
struct ToneCurve {
  float gain = 1;
  float pivot = 0;

  void apply(Image& image) const;
};

/// Chooses tone curves that give dark and low-contrast video the contrast of well-exposed video,
/// for which the gain is exactly 1.
class AutoExposure {
 public:
  /// Returns the curve for an interval of `seconds`, given a few of its uncropped `frames` in
  /// order. Both frames of a pair must get the same curve, or its change would appear as motion.
  ToneCurve update_curve(std::span<const Image> frames, double seconds);

 private:
  /// The previous interval's gain, or 0 if there is none, and its mean intensity.
  float gain_ = 0;
  float mean_ = 0;
};

}  // namespace kinema
