#pragma once

#include <cstdint>
#include <vector>

#include "features/motion_map.h"

namespace kinema {

struct Waypoint {
  /// Index into the StepHistory.
  std::int64_t step_index;
  Point centre;
};

/// A square window tracked through time: static on a grid, moving along a trajectory. Descriptors
/// treat both alike.
struct Tube {
  int level = 0;
  int side_tiles = 0;
  /// In time order. Steps may be skipped or repeated to resample the time axis.
  std::vector<Waypoint> path;
  /// The mean of MotionMap::activity in the central region of the window.
  float activity = 0;
  /// Whether its motion significantly exceeds the noise and, with FlowOptions::verify, is a
  /// displacement rather than a change of brightness.
  bool is_moving = false;
  /// Index of the sampler's temporal scale at which it was detected.
  int time_scale = 0;
};

}  // namespace kinema
