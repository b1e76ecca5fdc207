#pragma once

// Sets of times, represented as sorted, disjoint intervals.

#include <limits>
#include <span>
#include <vector>

#include "kinema/dataset.h"

namespace kinema {

using Intervals = std::vector<ClipInterval>;

/// Covers an entire video of any duration.
inline constexpr ClipInterval kFullVideoInterval = {0, std::numeric_limits<double>::infinity(),
                                                    true};

inline ClipInterval get_clip_interval(const Clip& clip) {
  return clip.interval.value_or(kFullVideoInterval);
}

/// Returns the union of the clips' intervals.
Intervals merge_clip_intervals(std::span<const Clip> clips);

/// Returns the union of `intervals`, which may be in any order.
Intervals merge_intervals(Intervals intervals);

inline double sum_durations(std::span<const ClipInterval> intervals) {
  double total = 0;
  for (const ClipInterval& interval : intervals) total += interval.end - interval.start;
  return total;
}

/// The parts of `interval` that are in `set`.
Intervals intersect_intervals(const ClipInterval& interval, std::span<const ClipInterval> set);

/// The parts of `interval` that are not in `set`.
Intervals subtract_intervals(ClipInterval interval, std::span<const ClipInterval> set);

Intervals intersect_sets(std::span<const ClipInterval> first, std::span<const ClipInterval> second);
Intervals subtract_sets(std::span<const ClipInterval> first, std::span<const ClipInterval> second);

/// Appends to `output` a copy of `clip` for each part of it that is not in `set`.
void append_remaining_parts(const Clip& clip, std::span<const ClipInterval> set,
                            std::vector<Clip>& output);

}  // namespace kinema
