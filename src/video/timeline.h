#pragma once

#include <optional>

namespace kinema {

/// The limit on the sum of a video's gaps. A longer total is treated as a timestamp error.
inline constexpr double kMaxTotalGapSeconds = 7 * 24 * 3600;
/// A backward step of more than this is a reset of the clock, and a smaller one is an outlier.
inline constexpr double kClockResetSeconds = 0.5;

/// Returns the time of a first frame that has the timestamp `origin + delay`. A delay of a few
/// frames is a codec's latency, not a late start, and gives 0.
double compute_first_frame_time(double delay, double frame_period);

/// Converts a stream's timestamps, which may be missing, duplicated or reset, into strictly
/// increasing times. Valid timestamps are only offset.
class Timeline {
 public:
  /// `frame_period` is the nominal time between frames. A gap that would make the sum of gaps
  /// exceed `max_total_gap` is removed. All values are in seconds.
  explicit Timeline(double frame_period, double first_frame_time = 0,
                    double max_total_gap = kMaxTotalGapSeconds);

  /// Returns the time of the next frame, given its `timestamp`.
  double assign_frame_time(std::optional<double> timestamp);
  /// Returns the end time of the last frame.
  double get_end_time() const {
    return last_time_ ? *last_time_ + frame_interval_ : first_frame_time_;
  }
  /// The total duration of the gaps removed for exceeding `max_total_gap`.
  double removed_seconds() const { return removed_seconds_; }

 private:
  /// Used if a timestamp discontinuity has also corrupted `frame_period`.
  static constexpr double kFallbackFramePeriod = 0.04;

  double frame_period_;
  double first_frame_time_;
  double remaining_gap_seconds_;
  double removed_seconds_ = 0;
  double frame_interval_;
  std::optional<double> last_time_;
  std::optional<double> origin_;  // The timestamp that maps to time 0.
};

}  // namespace kinema
