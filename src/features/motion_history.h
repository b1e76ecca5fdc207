#pragma once

#include <vector>

#include "features/pooled_step.h"
#include "features/tube.h"

namespace kinema {

/// Decides which tubes are really moving, for steps with displacement scores.
///
/// The evidence for motion is the displacement score times 1 plus the correlation between the
/// velocities of successive steps. The digits of an overlay sometimes resemble a displacement for a
/// few steps, so a moving average of the evidence is also kept for each tile.
class MotionHistory {
 public:
  /// Called after each step is pushed to `history`.
  void add_step(const StepHistory& history);
  /// `tube` must end near the latest step.
  bool has_verified_motion(const StepHistory& history, const Tube& tube) const;

 private:
  /// Exponentially decaying sums, weighted by activity.
  struct TileSums {
    float weight = 0;
    float evidence = 0;
  };

  void remap_level(const PooledStep& from, const PooledStep& to, int level);
  float compute_local_evidence(const PooledStep& step, int level, Point position) const;

  /// Indexed by level, then by tile in the view of the latest step.
  std::vector<std::vector<TileSums>> sums_;
  /// Whether tubes currently need stronger evidence.
  bool is_strict_ = true;
};

}  // namespace kinema
