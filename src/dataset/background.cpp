#include "dataset/background.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "dataset/intervals.h"
#include "kinema/error.h"
#include "video/reader.h"

namespace kinema {
namespace {

/// Whether the video of `gap` lasts for at least a second after the gap starts.
bool has_frames_in_gap(const Clip& gap) {
  constexpr double kMinGapSeconds = 1;
  try {
    VideoReader reader(gap.to_video_input());
    const double required_duration = gap.interval->start + kMinGapSeconds;
    if (reader.get_expected_duration() > 0)
      return reader.get_expected_duration() >= required_duration;
    while (reader.read_frame()) {
      if (reader.get_elapsed_seconds() >= required_duration) return true;
    }
    return false;
  } catch (const Error&) {
    return false;  // The error is reported later, with those of the other videos.
  }
}

}  // namespace

std::vector<Clip> find_unlabelled_intervals(const Dataset& data) {
  std::map<std::filesystem::path, Intervals> labelled_intervals;
  for (const Clip& clip : data.clips) {
    labelled_intervals[clip.path].push_back(clip.interval.value_or(kFullVideoInterval));
  }
  for (auto& [path, intervals] : labelled_intervals)
    intervals = merge_intervals(std::move(intervals));
  std::vector<Clip> gaps;
  for (const Clip& recording : data.recordings) {
    for (const ClipInterval& gap :
         subtract_intervals(*recording.interval, labelled_intervals[recording.path])) {
      gaps.emplace_back(recording).interval = gap;
    }
  }
  return gaps;
}

Dataset add_background_class(Dataset data) {
  if (data.classes.size() != 1 || data.classes.front() == kBackground) return data;
  const std::size_t original_clip_count = data.clips.size();
  for (Clip& gap : find_unlabelled_intervals(data)) {
    if (std::isinf(gap.interval->end) && !has_frames_in_gap(gap)) continue;
    gap.labels.emplace_back(kBackground);
    data.clips.push_back(std::move(gap));
  }
  if (data.clips.size() == original_clip_count) return data;
  std::ranges::stable_sort(data.clips, {}, [](const Clip& clip) {
    return std::pair(clip.path, clip.interval.value_or(kFullVideoInterval).start);
  });
  data.classes.emplace(std::ranges::lower_bound(data.classes, kBackground), kBackground);
  return data;
}

}  // namespace kinema
