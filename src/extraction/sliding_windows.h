#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "extraction/interval_accumulator.h"
#include "table/window_grid.h"

namespace kinema {

WindowGrid make_window_grid(const Recipe::Stages& recipe);

/// Returns a video's time step count. The last step is shortened or extended to end at `duration`.
TimeStepIndex count_time_steps(double duration, const WindowGrid& grid);

/// Adds the moving tubes of `block` to `tube_counts`, by time step.
void count_tubes(const FeatureBlock& block, const WindowGrid& grid,
                 std::vector<std::uint32_t>& tube_counts);

/// The window centred on one time step.
struct Window {
  TimeStepIndex time_step_index;
  /// The interval of the central time step only.
  TimeInterval interval;
  /// The result of WindowGrid::measure_motion.
  std::size_t moving_tube_count;
  /// Sums the window's time steps. Lazy, since a static window does not need it.
  std::function<const EncoderSums&()> compute_sums;
};

/// Slides a window over a video. Each tube is encoded once, into the sums of its time step, and a
/// window is the sum of its steps. Only the steps of open windows are kept.
class SlidingWindows {
 public:
  /// Called for each window in turn.
  using WindowCallback = std::function<void(const Window&)>;
  struct Options {
    bool mirrored = false;
    /// If set, the sorted time steps whose windows are emitted.
    std::optional<std::vector<TimeStepIndex>> requested_steps;
    /// Called after each block with the incomplete window of the latest time step.
    WindowCallback on_partial_window = nullptr;
    /// The block time at which time step 0 starts. Windows and durations count from it.
    double origin = 0;
  };

  SlidingWindows(const WindowGrid& grid, const SignatureEncoder& encoder, Options options,
                 WindowCallback on_window);

  /// A BlockProcessor.
  OrderedContinuation add(const FeatureBlock& block);
  void finish(double duration);

 private:
  /// Whether a requested step is within `radius` of `time_step_index`.
  bool is_near_requested_step(TimeStepIndex time_step_index, int radius) const;
  /// `duration` is given once the video has ended.
  void emit_windows_until(TimeStepIndex end_index, std::optional<double> duration);
  /// A window excludes steps near a cut, since tubes that cross a cut contain spurious motion.
  bool is_in_window(TimeStepIndex time_step_index, TimeStepIndex center_index) const;
  Window make_window(TimeStepIndex center_index, TimeStepIndex time_step_count);
  const EncoderSums& sum_window(TimeStepIndex center_index);

  WindowGrid grid_;
  IntervalAccumulator steps_;
  Options options_;
  WindowCallback on_window_;
  TimeStepIndex next_index_ = 0;
  /// The latest cut before `next_index_`, and the cuts after it.
  std::optional<double> shot_start_;
  std::deque<double> cuts_;
  EncoderSums window_sums_;
};

}  // namespace kinema
