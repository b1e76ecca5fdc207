#pragma once

#include <optional>

namespace kinema {

/// Nearest-neighbour frame rate conversion: maps each resampled frame k, at time k / `rate`, to the
/// nearest source frame.
///
/// Containers round timestamps, often to milliseconds, so a resampled frame about halfway between
/// two source frames would be mapped arbitrarily. Such a tie is broken in the same direction as the
/// previous resampled frame.
class FrameRateResampler {
 public:
  /// The maximum duration that one source frame covers, regardless of the gaps around it.
  static constexpr double kMaxHoldSeconds = 5;

  /// A `rate` of 0 maps every source frame to one resampled frame.
  explicit FrameRateResampler(double rate);

  /// `time` is the next source frame's time: 0 for the first, then strictly increasing. Returns the
  /// resampled frame count of the *previous* frame: 0 if it is dropped, or there is none.
  int advance(double time);
  /// Returns the resampled frame count of the last source frame.
  int finish() const;

  /// False only if no resampled frame maps to the frame at `time`, given frames at `previous_time`
  /// and `next_time` and any others between them. Unless it is one of the last two, such a frame
  /// can be skipped without affecting the rest.
  bool can_select(double previous_time, double time, double next_time) const;

 private:
  /// Assigns all unassigned resampled frames before `end_time` to the frame at `time`, and returns
  /// their count.
  double assign_resampled_frames(double end_time, double time);
  int clamp_count(double resampled_frame_count) const;

  double rate_;
  double next_resampled_index_ = 0;  // An integer, stored as a double so that it cannot overflow.
  bool ties_select_later_frame_ = true;
  std::optional<double> last_time_;
  double last_frame_count_ = 0;
  double last_interval_ = 0;
};

}  // namespace kinema
