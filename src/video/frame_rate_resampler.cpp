#include "video/frame_rate_resampler.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace kinema {
namespace {

/// Times within this tolerance are equal. It exceeds the error of rounding to milliseconds.
constexpr double kRoundingToleranceSeconds = 0.0011;

}  // namespace

FrameRateResampler::FrameRateResampler(double rate) : rate_(rate) { assert(rate >= 0); }

int FrameRateResampler::advance(double time) {
  const double previous_time = last_time_.value_or(time);
  const bool is_first = !last_time_;
  last_time_ = time;
  if (is_first) return 0;
  if (rate_ == 0) return 1;

  last_interval_ = time - previous_time;
  const double midpoint = previous_time + last_interval_ / 2;
  // A resampled frame exactly at a source frame's time is not a tie, however close the next frame
  // is.
  double resampled_frame_count =
      last_frame_count_ +
      assign_resampled_frames(std::max(midpoint - kRoundingToleranceSeconds, previous_time + 1e-9),
                              previous_time);
  if (!ties_select_later_frame_)
    resampled_frame_count += assign_resampled_frames(
        std::min(midpoint + kRoundingToleranceSeconds, time), previous_time);
  last_frame_count_ = assign_resampled_frames(time, time);
  return clamp_count(resampled_frame_count);
}

int FrameRateResampler::finish() const {
  if (!last_time_) return 0;
  if (rate_ == 0) return 1;
  const double end_time = *last_time_ + std::max(last_interval_ / 2 - kRoundingToleranceSeconds,
                                                 kRoundingToleranceSeconds);
  return clamp_count(last_frame_count_ +
                     std::max(std::ceil(end_time * rate_) - next_resampled_index_, 0.0));
}

bool FrameRateResampler::can_select(double previous_time, double time, double next_time) const {
  const double interval_start = (previous_time + time) / 2 - 2 * kRoundingToleranceSeconds;
  const double interval_end = (time + next_time) / 2 + 2 * kRoundingToleranceSeconds;
  return rate_ == 0 || std::ceil(interval_start * rate_) <= interval_end * rate_;
}

double FrameRateResampler::assign_resampled_frames(double end_time, double time) {
  const double resampled_frame_count = std::ceil(end_time * rate_) - next_resampled_index_;
  if (resampled_frame_count <= 0) return 0;
  next_resampled_index_ += resampled_frame_count;
  const double time_offset = time - (next_resampled_index_ - 1) / rate_;
  if (std::abs(time_offset) > kRoundingToleranceSeconds) ties_select_later_frame_ = time_offset > 0;
  return resampled_frame_count;
}

int FrameRateResampler::clamp_count(double resampled_frame_count) const {
  return static_cast<int>(std::min(resampled_frame_count, std::ceil(kMaxHoldSeconds * rate_)));
}

}  // namespace kinema
