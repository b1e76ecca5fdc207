#include "features/track_statistics.h"

#include <algorithm>
#include <cmath>

namespace kinema {

TrackStatistics compute_track_statistics(const StepHistory& history, const Tube& tube) {
  TrackStatistics track;
  Point offset;  // Relative to the start point, which therefore adds 0 to the sums.
  Point sum;
  Point sum_of_squares;
  for (const auto& [step, centre] : tube.path) {
    const Point displacement = history[step].compute_residual_displacement(tube.level, centre);
    const float distance =
        std::sqrt(displacement.x * displacement.x + displacement.y * displacement.y);
    track.length += distance;
    track.max_displacement = std::max(track.max_displacement, distance);
    offset = {offset.x + displacement.x, offset.y + displacement.y};
    sum = {sum.x + offset.x, sum.y + offset.y};
    sum_of_squares = {sum_of_squares.x + offset.x * offset.x,
                      sum_of_squares.y + offset.y * offset.y};
  }
  const auto compute_deviation = [point_count = tube.path.size() + 1.0F](float value_sum,
                                                                         float square_sum) {
    return std::sqrt(std::max(square_sum - value_sum * value_sum / point_count, 0.0F) /
                     point_count);
  };
  track.deviation = {compute_deviation(sum.x, sum_of_squares.x),
                     compute_deviation(sum.y, sum_of_squares.y)};
  return track;
}

}  // namespace kinema
