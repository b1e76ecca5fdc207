#pragma once

#include <cstddef>
#include <vector>

namespace kinema {

/// Real motion activates several adjacent windows; one or two are a compression artefact.
inline constexpr std::size_t kMinMovingTubeCount = 3;

/// Keeps clips and windows without motion from the classifier, whose input would be only noise.
struct MotionGate {
  /// An interval with fewer moving tubes is static. 0 disables the gate.
  float min_tube_count = 0;
  /// The probability of each class in a static interval.
  std::vector<float> static_scores{};

  bool is_static(std::size_t moving_tube_count) const {
    return static_cast<float>(moving_tube_count) < min_tube_count;
  }
};

}  // namespace kinema
