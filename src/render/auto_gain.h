#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/image.h"

namespace kinema::overlay {

/// Automatic gain control for a stream of maps, with instant attack and exponential decay.
class AutoGain {
 public:
  /// Returns the gain that scales the recent peak to 1. The peak is clamped to at least `min_peak`,
  /// so that noise is not amplified.
  float update_gain(const Image& map, double time, float min_peak) {
    constexpr double kHalfLifeSeconds = 1.5;
    peak_ *= std::exp2((std::exchange(previous_time_, time) - time) / kHalfLifeSeconds);
    for (int y = 0; y < map.height(); ++y) {
      peak_ = std::max(peak_, std::ranges::max(std::span(map.row(y), map.width())));
    }
    return 1 / std::max(peak_, min_peak);
  }

 private:
  float peak_ = 0;
  double previous_time_ = 0;
};

}  // namespace kinema::overlay
