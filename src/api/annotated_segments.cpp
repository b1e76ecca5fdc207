#include "api/annotated_segments.h"

#include <algorithm>
#include <map>

#include "dataset/intervals.h"

namespace kinema {

std::optional<int> find_class_index(const std::vector<std::string>& event_classes,
                                    std::string_view label) {
  const auto found = std::ranges::find(event_classes, label);
  if (found == event_classes.end()) return std::nullopt;
  return static_cast<int>(found - event_classes.begin());
}

std::vector<std::vector<AnnotatedSegment>> list_annotated_segments(
    std::span<const Recording> recordings, const std::vector<std::string>& event_classes) {
  // A shorter gap between two annotations is annotation imprecision, not background.
  constexpr double kMinBackgroundSeconds = 0.5;
  std::vector<std::vector<AnnotatedSegment>> segments(recordings.size());
  std::map<std::string, int> groups;
  const auto add_segment = [&](std::size_t index, const Clip& clip,
                               std::optional<int> class_index) {
    ClipInterval interval = clip.interval.value_or(kFullVideoInterval);
    interval.end = std::min(interval.end, recordings[index].duration);
    if (interval.end - interval.start <=
        (clip.interval && !class_index ? kMinBackgroundSeconds : 0))
      return;
    const std::string group = clip.group.empty() ? recordings[index].content_key : clip.group;
    for (const ClipInterval& part : subtract_gaps(interval, recordings[index].gaps)) {
      segments[index].push_back(
          {part.start, part.end, class_index, groups.emplace(group, groups.size()).first->second});
    }
  };
  for (std::size_t index = 0; index < recordings.size(); ++index) {
    for (const Segment& segment : recordings[index].segments) {
      for (const std::string& label : segment.labels)
        add_segment(index, segment, find_class_index(event_classes, label));
    }
  }
  for (std::size_t index = 0; index < recordings.size(); ++index) {
    for (const Clip& background : find_background_intervals(recordings[index]))
      add_segment(index, background, std::nullopt);
  }
  return segments;
}

}  // namespace kinema
