#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace kinema {

/// The 0-based index of a time step in a video.
using TimeStepIndex = std::int64_t;

/// The time steps [first_index, end_index) between two cuts or video boundaries.
struct Shot {
  TimeStepIndex first_index;
  TimeStepIndex end_index;
};

/// The centres of even-length tubes lie on time step boundaries. To make their assignment robust to
/// rounding, the boundaries are shifted earlier by this fraction of a step.
inline constexpr double kStepOffsetFraction = 0.125;

/// Divides time into steps, each with a window of the surrounding steps.
struct WindowGrid {
  /// The duration of a time step.
  double step_seconds;
  /// The number of time steps on each side of a window's centre.
  int window_radius;
  /// No tube's centre is closer than this to a shot boundary.
  double half_tube_seconds;

  double get_start_time(TimeStepIndex time_step_index) const {
    return static_cast<double>(time_step_index) * step_seconds;
  }
  /// Returns the time step of a tube whose centre is at `time`.
  TimeStepIndex find_tube_step(double time) const {
    return std::llround(std::floor(time / step_seconds + kStepOffsetFraction));
  }
  /// Returns the first time step whose centre is not before `time`.
  TimeStepIndex find_first_step(double time) const {
    return std::llround(std::ceil(time / step_seconds - 0.5));
  }

  /// Returns the smaller of the moving tube counts of the two half windows, each including
  /// `time_step_index`. Unlike the full window's count, it neither rises before a movement nor
  /// falls in a short pause.
  template <class GetTubeCount>
  std::size_t measure_motion(TimeStepIndex time_step_index, Shot shot,
                             GetTubeCount get_tube_count) const {
    std::size_t count_before = 0;
    std::size_t count_after = 0;
    for (int offset = 0; offset <= window_radius; ++offset) {
      if (time_step_index - offset >= shot.first_index)
        count_before += get_tube_count(time_step_index - offset);
      if (time_step_index + offset < shot.end_index)
        count_after += get_tube_count(time_step_index + offset);
    }
    const int margin = static_cast<int>(std::ceil(half_tube_seconds / step_seconds)) + 1;
    const bool one_sided =
        time_step_index < shot.first_index + margin || time_step_index >= shot.end_index - margin;
    return one_sided ? std::max(count_before, count_after) : std::min(count_before, count_after);
  }
};

}  // namespace kinema
