#include "study/detectors/boxes.h"

namespace kinema::detectors {

float compute_box_iou(const Box& a, const Box& b) {
  const auto compute_volume = [](const Box& box) {
    return 8 * box.radius * box.radius * box.time_radius;
  };
  const float intersection =
      compute_intersection_length(a.x, a.radius, b.x, b.radius) *
      compute_intersection_length(a.y, a.radius, b.y, b.radius) *
      compute_intersection_length(a.time, a.time_radius, b.time, b.time_radius);
  return intersection / (compute_volume(a) + compute_volume(b) - intersection);
}

std::vector<float> compute_max_overlaps(std::span<const Box> a, std::span<const Box> b) {
  std::vector<float> max_overlaps(a.size() + b.size());
  const float max_time_radius = find_max_time_radius(b);
  for (std::size_t index = 0; index < a.size(); ++index) {
    for (const Box& other :
         find_boxes_near_time(b, a[index].time, a[index].time_radius + max_time_radius)) {
      const float iou = compute_box_iou(a[index], other);
      float& other_max_overlap = max_overlaps[a.size() + (&other - b.data())];
      other_max_overlap = std::max(other_max_overlap, iou);
      max_overlaps[index] = std::max(max_overlaps[index], iou);
    }
  }
  return max_overlaps;
}

float find_max_time_radius(std::span<const Box> boxes) {
  return boxes.empty() ? 0 : std::ranges::max(boxes, {}, &Box::time_radius).time_radius;
}

std::span<const Box> find_boxes_near_time(std::span<const Box> boxes, float time,
                                          float time_radius) {
  return {std::ranges::lower_bound(boxes, time - time_radius, {}, &Box::time),
          std::ranges::upper_bound(boxes, time + time_radius, {}, &Box::time)};
}

}  // namespace kinema::detectors
