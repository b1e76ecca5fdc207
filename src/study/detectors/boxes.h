#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace kinema::detectors {

/// The volume of a feature: 3 sigma and 3 tau to each side of it.
struct Box {
  /// In pixels from the corner of the frame, and in steps.
  float x = 0;
  float y = 0;
  float time = 0;
  /// The spatial and temporal half-extents.
  float radius = 0;
  float time_radius = 0;
  std::size_t scale = 0;
  /// As in SalientPoint.
  float relative_strength = 0;
};
/// Sorted by `time`.
using Boxes = std::vector<Box>;

/// The length of the intersection of two intervals, each given by its centre and half-length.
inline float compute_intersection_length(float centre, float half_length, float other_centre,
                                         float other_half_length) {
  return std::max(std::min(centre + half_length, other_centre + other_half_length) -
                      std::max(centre - half_length, other_centre - other_half_length),
                  0.0F);
}

/// The intersection over union of the two volumes.
float compute_box_iou(const Box& a, const Box& b);

/// For each box of `a` and then of `b`, its maximum IoU with a box of the other list.
std::vector<float> compute_max_overlaps(std::span<const Box> a, std::span<const Box> b);

/// The maximum `time_radius`, or 0 if `boxes` is empty.
float find_max_time_radius(std::span<const Box> boxes);

/// The boxes whose centres are within `time_radius` of `time`.
std::span<const Box> find_boxes_near_time(std::span<const Box> boxes, float time,
                                          float time_radius);

}  // namespace kinema::detectors
