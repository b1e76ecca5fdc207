#pragma once

#include <vector>

#include "motion/frame_pair.h"
#include "simd/tile_map.h"

namespace kinema {

/// For each cell of 8 by 8 pixels, how well displacement explains the change of the connected
/// region that contains it: 1 for a rigid translation, and about 0 for noise and overlays. It is
/// -1 where nothing changes, or only the lighting does.
class DisplacementScores {
 public:
  static constexpr int kCellSide = 2 * simd::TileMap::kTileSide;

  DisplacementScores() = default;
  DisplacementScores(Size grid_size, std::vector<float> scores)
      : grid_size_(grid_size), scores_(std::move(scores)) {}

  bool empty() const { return scores_.empty(); }
  /// Returns the score at a tile of any pyramid level, whose grid is `tile_grid_size`.
  float get_score(int x, int y, Size tile_grid_size) const {
    const int column = (2 * x + 1) * grid_size_.width / (2 * tile_grid_size.width);
    const int row = (2 * y + 1) * grid_size_.height / (2 * tile_grid_size.height);
    return scores_[row * grid_size_.width + column];
  }

 private:
  Size grid_size_;
  std::vector<float> scores_;
};

/// Tests the optical flow of one step against its frames. Flow is fitted to every change of
/// brightness, but only real motion fits the flow much better than it fits the opposite flow.
class MotionVerifier {
 public:
  /// `gain` is the factor by which the frames, and so their quantisation errors, were amplified.
  MotionVerifier(Size frame_size, float gain);

  /// Tests each cell in which the change in `motion`, from simd::pool_motion, exceeds `min_change`.
  void add_frame_pair(FramePair& frames, const simd::TileMap& motion, float min_change);
  DisplacementScores compute_scores() const;

 private:
  /// Sums of simd::PatchChange over a cell or a region.
  struct Evidence {
    /// The backward error minus the forward error, and their sum. Both are 0 unless the cell
    /// changes in a way that lighting does not explain.
    float error_difference = 0;
    float error_sum = 0;
    float energy = 0;
    float signed_energy = 0;

    Evidence& operator+=(const Evidence& other);
  };

  /// Tests the flow at one pixel, including the camera's motion.
  Evidence test_flow(FramePair& frames, int x, int y) const;
  /// Returns the cells with an `error_sum` that are connected to `seed`, and marks them in
  /// `is_visited`.
  std::vector<int> collect_region(int seed, std::vector<char>& is_visited) const;

  /// Returns 1 if a region and its border only brighten or only darken, and 0 if they do both
  /// equally.
  float compute_imbalance(const std::vector<int>& region) const;

  Size grid_size_;
  float gain_;
  std::vector<Evidence> cells_;
};

}  // namespace kinema
