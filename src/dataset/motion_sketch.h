#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace kinema {

/// A perceptual fingerprint of a video: a count sketch (Charikar et al. 2002) of how its picture
/// changes over time. It ignores the static scene, which different clips of one camera share, and
/// it is too short to reconstruct a picture.
struct MotionSketch {
  /// Empty for a video with too little change.
  std::vector<std::int8_t> values{};
  double duration = 0;
  /// The cosine distance that compression may cause. It is larger for faint motion.
  double tolerance = 0;
};
inline constexpr std::size_t kMotionSketchSize = 128;

class MotionSketchBuilder {
 public:
  /// Adds the next chunk's change in grey levels, on a coarse grid.
  void add(std::span<const std::int8_t> change_map);
  MotionSketch finish(double duration) const;

 private:
  std::array<double, kMotionSketchSize> sums_{};
  double squared_weight_sum_ = 0;
  std::uint64_t chunk_index_ = 0;
};

/// Whether two videos have the same duration and changes, as re-encoded and rescaled copies do.
bool is_near_duplicate(const MotionSketch& a, const MotionSketch& b);

}  // namespace kinema
