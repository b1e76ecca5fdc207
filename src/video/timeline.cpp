#include "video/timeline.h"

#include <algorithm>

#include "video/frame_rate_resampler.h"

namespace kinema {

double compute_first_frame_time(double delay, double frame_period) {
  const double max_codec_latency = std::clamp(2.5 * frame_period, 0.1, 0.5);
  return delay > max_codec_latency && delay < kMaxTotalGapSeconds ? delay : 0;
}

Timeline::Timeline(double frame_period, double first_frame_time, double max_total_gap)
    : frame_period_(frame_period),
      first_frame_time_(first_frame_time),
      remaining_gap_seconds_(max_total_gap),
      frame_interval_(frame_period <= max_total_gap ? frame_period : kFallbackFramePeriod) {}

double Timeline::assign_frame_time(std::optional<double> timestamp) {
  // A longer step is a gap, and is not used to estimate the frame interval.
  constexpr double kMaxIntervalInPeriods = 2.5;

  double time = get_end_time();
  double next_interval = frame_interval_;
  if (timestamp && origin_ && last_time_) {
    const double delta = *timestamp - *origin_ - *last_time_;
    if (delta < -kClockResetSeconds) {
      origin_.reset();
    } else if (delta > 1e-6) {
      time = *timestamp - *origin_;
      if (delta < kMaxIntervalInPeriods * frame_period_) next_interval = delta;
    }
  }
  const double gap = time - last_time_.value_or(time);
  if (gap > FrameRateResampler::kMaxHoldSeconds && gap > remaining_gap_seconds_) {
    if (frame_interval_ > FrameRateResampler::kMaxHoldSeconds)
      frame_interval_ = kFallbackFramePeriod;
    removed_seconds_ += time - get_end_time();
    time = get_end_time();
    origin_.reset();
  } else {
    if (gap > FrameRateResampler::kMaxHoldSeconds) remaining_gap_seconds_ -= gap;
    frame_interval_ = next_interval;
  }
  if (timestamp && !origin_) origin_ = *timestamp - time;
  last_time_ = time;
  return time;
}

}  // namespace kinema
