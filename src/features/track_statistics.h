#pragma once

#include "features/pooled_step.h"
#include "features/tube.h"

namespace kinema {

/// Statistics of a track's positions, including its end point, in pixels of its level.
struct TrackStatistics {
  Point deviation;
  float length = 0;
  float max_displacement = 0;
};

/// Computes the statistics of `tube` with camera motion excluded.
TrackStatistics compute_track_statistics(const StepHistory& history, const Tube& tube);

}  // namespace kinema
