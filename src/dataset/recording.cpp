#include "dataset/recording.h"

#include <map>

#include "core/throw_error.h"
#include "dataset/background.h"
#include "dataset/intervals.h"

namespace kinema {

std::vector<Recording> make_recordings(std::span<const Clip> clips) {
  std::map<std::string_view, std::size_t> indices;
  std::vector<Recording> recordings;
  for (std::size_t index = 0; index < clips.size(); ++index) {
    const Clip& clip = clips[index];
    const auto [entry, is_new] = indices.emplace(clip.path.native(), recordings.size());
    if (is_new) recordings.push_back({clip.to_video_input()});
    Recording& recording = recordings[entry->second];
    if (clip.frames != recording.video.frames) {
      throw_error(ErrorCode::kInvalidDataset, "{}: two different videos have this name",
                  clip.path.string());
    }
    recording.segments.push_back({clip, index, index});
  }
  return recordings;
}

std::vector<Recording> make_recordings(const Dataset& data) {
  std::map<std::filesystem::path, std::vector<Clip>> ranges;
  for (const Clip& range : data.recordings) ranges[range.path].push_back(range);
  std::vector<Recording> recordings = make_recordings(data.clips);
  for (Recording& recording : recordings) {
    recording.annotated_ranges = ranges[recording.video.path];
    recording.has_named_groups = data.grouping.source != Grouping::Source::kRecording;
  }
  return recordings;
}

std::vector<Recording> select_recordings(const Dataset& data, std::span<const Recording> recordings,
                                         std::span<const std::size_t> clip_indices) {
  std::map<std::string_view, const Recording*> by_path;
  for (const Recording& recording : recordings) by_path[recording.video.path.native()] = &recording;
  std::vector<Recording> selected = make_recordings(data.select_subset(clip_indices));
  for (Recording& recording : selected) {
    Recording original = *by_path.at(recording.video.path.native());
    original.segments = std::move(recording.segments);
    original.annotated_ranges = std::move(recording.annotated_ranges);
    recording = std::move(original);
    for (Segment& segment : recording.segments) segment.clip_index = clip_indices[segment.position];
  }
  return selected;
}

void link_near_duplicates(std::span<Recording> recordings) {
  for (std::size_t index = 0; index < recordings.size(); ++index) {
    const Recording& recording = recordings[index];
    if (!recording.sketch) continue;
    for (const Recording& earlier : recordings.first(index)) {
      if (!earlier.sketch || !is_near_duplicate(*recording.sketch, *earlier.sketch) ||
          recording.content_key == earlier.content_key)
        continue;
      const std::string replaced_key = recording.content_key;
      for (Recording& other : recordings) {
        if (other.content_key == replaced_key) other.content_key = earlier.content_key;
      }
    }
  }
}

std::vector<Segment> list_segments(std::span<const Recording> recordings) {
  std::size_t segment_count = 0;
  for (const Recording& recording : recordings) segment_count += recording.segments.size();
  std::vector<Segment> segments(segment_count);
  for (const Recording& recording : recordings) {
    for (const Segment& segment : recording.segments) segments[segment.position] = segment;
  }
  return segments;
}

std::vector<Clip> find_background_intervals(const Recording& recording) {
  Dataset data;
  data.clips.assign(recording.segments.begin(), recording.segments.end());
  data.recordings = recording.annotated_ranges;
  return find_unlabelled_intervals(data);
}

std::vector<ClipInterval> subtract_gaps(ClipInterval interval, std::span<const Gap> gaps) {
  Intervals unobserved;
  for (const Gap& gap : gaps) unobserved.push_back({gap.start, gap.end});
  return subtract_intervals(interval, unobserved);
}

}  // namespace kinema
