#pragma once

#include "features/pooled_step.h"
#include "features/tube.h"

namespace kinema {

/// The tube attributes that are retained with its descriptor.
struct DescriptorLocation {
  /// The tube's midpoint, in seconds.
  double time;
  /// Mean position, as fractions of the frame's width and height.
  Point frame_position;
  /// Mean position relative to the motion centroid, in units of about the moving region's size, and
  /// thus invariant to the actor's position and distance.
  Point motion_position;
  std::int32_t level;
  /// Tube::is_moving. Not a bool: the struct is cached as raw bytes, so must have no padding.
  std::int32_t is_moving;
};

DescriptorLocation compute_descriptor_location(const StepHistory& history, const Tube& tube);

}  // namespace kinema
