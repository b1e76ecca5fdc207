#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "features/extractor.h"

namespace kinema {

/// An interval of a video, in seconds. It contains a tube if it contains the tube's centre.
struct TimeInterval {
  double start = 0;
  double end = std::numeric_limits<double>::infinity();

  bool contains(const DescriptorLocation& location) const {
    return location.time >= start && location.time < end;
  }
};

/// Returns the indices of the intervals that may contain a location of `block`.
inline std::vector<std::size_t> find_overlapping_intervals(std::span<const TimeInterval> intervals,
                                                           const FeatureBlock& block) {
  double earliest = std::numeric_limits<double>::infinity();
  double latest = -earliest;
  for (const std::vector<DescriptorLocation>& locations : block.locations) {
    for (const DescriptorLocation& location : locations) {
      earliest = std::min(earliest, location.time);
      latest = std::max(latest, location.time);
    }
  }
  std::vector<std::size_t> overlapping_indices;
  for (std::size_t index = 0; index < intervals.size(); ++index) {
    if (intervals[index].start <= latest && intervals[index].end > earliest)
      overlapping_indices.push_back(index);
  }
  return overlapping_indices;
}

}  // namespace kinema
