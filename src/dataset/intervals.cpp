#include "dataset/intervals.h"

#include <algorithm>

namespace kinema {

Intervals merge_intervals(Intervals intervals) {
  std::ranges::sort(intervals, {}, &ClipInterval::start);
  Intervals set;
  for (const ClipInterval& next : intervals) {
    if (set.empty() || next.start > set.back().end) {
      set.push_back(next);
    } else if (next.end > set.back().end) {
      set.back() = {set.back().start, next.end, next.clamp};
    }
  }
  return set;
}

Intervals intersect_intervals(const ClipInterval& interval, std::span<const ClipInterval> set) {
  Intervals parts;
  for (auto other = std::ranges::upper_bound(set, interval.start, {}, &ClipInterval::end);
       other != set.end() && other->start < interval.end; ++other) {
    const ClipInterval& ends_first = other->end < interval.end ? *other : interval;
    parts.push_back({std::max(interval.start, other->start), ends_first.end, ends_first.clamp});
  }
  return parts;
}

Intervals subtract_intervals(ClipInterval interval, std::span<const ClipInterval> set) {
  Intervals parts;
  for (const ClipInterval& overlap : intersect_intervals(interval, set)) {
    if (overlap.start > interval.start) parts.push_back({interval.start, overlap.start, true});
    interval.start = overlap.end;
  }
  if (interval.start < interval.end) parts.push_back(interval);
  return parts;
}

Intervals merge_clip_intervals(std::span<const Clip> clips) {
  Intervals intervals;
  for (const Clip& clip : clips) intervals.push_back(get_clip_interval(clip));
  return merge_intervals(std::move(intervals));
}

Intervals intersect_sets(std::span<const ClipInterval> first,
                         std::span<const ClipInterval> second) {
  Intervals parts;
  for (const ClipInterval& interval : first)
    std::ranges::copy(intersect_intervals(interval, second), std::back_inserter(parts));
  return parts;
}

Intervals subtract_sets(std::span<const ClipInterval> first, std::span<const ClipInterval> second) {
  Intervals parts;
  for (const ClipInterval& interval : first)
    std::ranges::copy(subtract_intervals(interval, second), std::back_inserter(parts));
  return parts;
}

void append_remaining_parts(const Clip& clip, std::span<const ClipInterval> set,
                            std::vector<Clip>& output) {
  if (intersect_intervals(get_clip_interval(clip), set).empty()) return output.push_back(clip);
  for (const ClipInterval& part : subtract_intervals(get_clip_interval(clip), set))
    output.emplace_back(clip).interval = part;
}

}  // namespace kinema
