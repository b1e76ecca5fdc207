#pragma once

#include <algorithm>
#include <vector>

#include "features/sampler.h"

namespace kinema {

/// Reads the key `window` and converts it from pixels to tiles.
int read_window_side(Settings& settings);

/// Recipe keys common to the grid and trajectory samplers.
struct DenseOptions {
  explicit DenseOptions(Settings& settings);

  /// A window's side in tiles, and its length in steps.
  int side_tiles;
  int step_count;
  /// Pixels between neighbouring windows, and steps between their start times.
  int stride;
  int step_stride;
  int level_count;
  /// Keeps only windows with motion. Normalised noise would otherwise dominate the descriptors.
  bool gate_enabled;
  /// The activity above which the gate keeps a window.
  float activity_threshold;
  /// Maximum number of windows that end in one step on one level, to bound the cost. 0 is
  /// unlimited.
  int max_window_count;

  TubeLimits get_limits() const {
    return {level_count, side_tiles, step_count, step_count, get_min_step_count()};
  }
  /// A video with at least this many steps, but fewer than `step_count`, is upsampled to one
  /// window.
  int get_min_step_count() const { return (step_count + 1) / 2; }
  bool is_upsampling_required(const StepHistory& history) const {
    return history.end_index() < step_count && history.end_index() >= get_min_step_count();
  }
  /// Implements Sampler::compute_watermark for tubes that are emitted at their last step.
  double compute_watermark(const StepHistory& history) const;
  /// Returns `path` with waypoints repeated evenly to a length of `step_count`.
  std::vector<Waypoint> upsample_path(const std::vector<Waypoint>& path) const;

  /// Removes the `candidates` that fail the gate, then keeps the `max_window_count` most active.
  template <class Candidate>
  void filter_candidates(std::vector<Candidate>& candidates) const {
    if (gate_enabled)
      std::erase_if(candidates,
                    [&](const Candidate& candidate) { return !is_active(candidate.activity); });
    if (max_window_count == 0 || std::ssize(candidates) <= max_window_count) return;
    std::ranges::nth_element(candidates, candidates.begin() + max_window_count,
                             std::ranges::greater(), &Candidate::activity);
    candidates.resize(max_window_count);
  }
  bool is_active(float activity) const { return activity > activity_threshold; }
};

/// Whether the activity of `tube` clearly exceeds the noise. Stricter than the gate, because a few
/// such tubes suffice to classify a video as non-static.
bool has_significant_motion(const StepHistory& history, const Tube& tube);

}  // namespace kinema
