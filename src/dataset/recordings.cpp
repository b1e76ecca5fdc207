#include "dataset/recordings.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "core/throw_error.h"
#include "dataset/intervals.h"
#include "dataset/labels.h"
#include "dataset/seconds.h"
#include "dataset/text.h"

namespace kinema {
namespace {

using Rule = AnnotatedRangeSpec::Rule;
using Clips = std::span<const Clip>;

bool has_same_group_and_split(const Clip& a, const Clip& b) {
  return a.group == b.group && a.split == b.split;
}

/// Splits the sorted `clips` into runs of consecutive clips that satisfy `is_equivalent`.
template <class Predicate>
std::vector<Clips> split_into_runs(Clips clips, Predicate is_equivalent) {
  std::vector<Clips> runs;
  while (!clips.empty()) {
    std::size_t run_length = 1;
    while (run_length < clips.size() && is_equivalent(clips.front(), clips[run_length]))
      ++run_length;
    runs.push_back(clips.first(run_length));
    clips = clips.subspan(run_length);
  }
  return runs;
}

std::vector<Clips> split_by_video(Clips clips) {
  return split_into_runs(clips, [](const Clip& a, const Clip& b) { return a.path == b.path; });
}

Clip make_interval_clip(Clip prototype, ClipInterval interval,
                        std::vector<std::string> labels = {}) {
  prototype.interval = interval;
  prototype.labels = std::move(labels);
  return prototype;
}

/// Finds the annotated intervals of each video.
class RecordingFinder {
 public:
  explicit RecordingFinder(const AnnotatedRangeSpec& annotated_range)
      : annotated_range_(annotated_range) {}

  /// If `is_picked`, only the time of the events themselves is annotated.
  void add_video(Clips video, bool is_picked) {
    std::vector<Clip> markers;
    std::vector<Clip> events;
    for (const Clip& clip : video)
      (is_annotated_range_marker(clip) ? markers : events).push_back(clip);
    marked_video_count += !markers.empty();
    const std::vector<Clip> parts =
        markers.empty() && !is_picked ? build_recordings_from_rule(events)
                                      : build_recordings_from_markers(is_picked ? events : markers);
    const Intervals annotated_intervals = merge_clip_intervals(parts);
    const std::size_t first_clip_index = clips.size();
    for (const Clip& event : events) add_annotated_overlaps(event, annotated_intervals);
    const Intervals covered = merge_clip_intervals(Clips(clips).subspan(first_clip_index));
    for (const Clip& part : parts) {
      recordings.push_back(part);
      if (!intersect_intervals(get_clip_interval(part), covered).empty()) continue;
      clips.push_back(
          make_interval_clip(part, get_clip_interval(part), {std::string(kBackground)}));
    }
  }

  std::vector<Clip> clips;
  std::vector<Clip> recordings;
  std::vector<std::string> skipped_annotations;
  std::size_t marked_video_count = 0;

 private:
  /// A video that is divided among groups or splits has separate, non-overlapping recordings for
  /// each.
  template <class IntervalSelector>
  static std::vector<Clip> build_recordings(Clips video, IntervalSelector select_intervals) {
    std::vector<Clip> parts;
    for (const Clips run : split_into_runs(video, has_same_group_and_split)) {
      for (ClipInterval interval : select_intervals(merge_clip_intervals(run))) {
        if (!parts.empty())
          interval.start = std::max(interval.start, get_clip_interval(parts.back()).end);
        interval.clamp = true;
        if (interval.start < interval.end)
          parts.push_back(make_interval_clip(run.front(), interval));
      }
    }
    return parts;
  }

  static std::vector<Clip> build_recordings_from_markers(Clips markers) {
    return build_recordings(markers, [](Intervals intervals) { return intervals; });
  }

  std::vector<Clip> build_recordings_from_rule(Clips events) const {
    const bool uses_span_rule =
        annotated_range_.rule == Rule::kSpan || annotated_range_.rule == Rule::kAutomatic;
    if (!uses_span_rule && split_into_runs(events, has_same_group_and_split).size() > 1) {
      throw_error(
          ErrorCode::kInvalidDataset,
          "{} is divided among groups or splits; mark each annotated interval with the label '{}'",
          events.front().name, kAnnotatedRangeLabel);
    }
    return build_recordings(events, [&](const Intervals& intervals) {
      if (uses_span_rule) return Intervals{{intervals.front().start, intervals.back().end}};
      return annotated_range_.rule == Rule::kWhole ? Intervals{kFullVideoInterval}
                                                   : merge_intervals(annotated_range_.ranges);
    });
  }

  void add_annotated_overlaps(const Clip& event, const Intervals& annotated_intervals) {
    const Intervals overlaps = intersect_intervals(get_clip_interval(event), annotated_intervals);
    if (overlaps.empty()) skipped_annotations.push_back(event.describe());
    for (const ClipInterval& sub_interval : overlaps) {
      clips.push_back(sub_interval == get_clip_interval(event)
                          ? event
                          : make_interval_clip(event, sub_interval, event.labels));
    }
  }

  const AnnotatedRangeSpec& annotated_range_;
};

std::string_view describe_annotation_rule(Rule rule) {
  if (rule == Rule::kWhole) return "throughout";
  if (rule == Rule::kRanges) return "in the given ranges";
  return "from the first annotation to the last";
}

/// Returns the videos in which the automatic rule leaves the time between annotations unknown.
std::set<std::filesystem::path> find_picked_videos(const std::vector<Clip>& clips) {
  // A single class can only be trained against the time between its events.
  std::set<std::string_view> labels;
  for (const Clip& clip : clips) labels.insert(clip.labels.begin(), clip.labels.end());
  labels.erase(kAnnotatedRangeLabel);
  labels.erase(kIgnoredLabel);
  if (labels.size() < 2) return {};
  // One long video shows the annotator's method, which then also applies to the short ones.
  std::set<std::filesystem::path> videos;
  bool has_long_video = false;
  for (const Clips video : split_by_video(clips)) {
    if (std::ranges::any_of(video, is_annotated_range_marker) || !are_picked_examples(video, 0))
      continue;
    videos.insert(video.front().path);
    has_long_video |= are_picked_examples(video);
  }
  if (!has_long_video) videos.clear();
  return videos;
}

/// Sets the recordings of `data`, which has no gap markers.
void apply_annotated_range(Dataset& data, const AnnotatedRangeSpec& annotated_range,
                           Observer& observer) {
  const bool is_automatic = annotated_range.rule == Rule::kAutomatic;
  const std::vector<Clips> videos = split_by_video(data.clips);
  const std::set<std::filesystem::path> picked_videos =
      is_automatic ? find_picked_videos(data.clips) : std::set<std::filesystem::path>();
  std::vector<std::string> picked_names;
  bool is_trimmed = true;
  for (const Clips video : videos) {
    if (picked_videos.contains(video.front().path)) {
      picked_names.push_back(video.front().name);
    } else if (video.size() > 1 || is_annotated_range_marker(video.front())) {
      is_trimmed = false;
    }
  }
  if (!picked_names.empty()) {
    observer.warn(fmt::format(
        "the few annotations of these videos are read as picked examples, so the time between them "
        "is unknown, not background: {}. If every event was annotated, set the coded range to "
        "'span' or 'whole'",
        format_quoted_list(picked_names)));
  }
  if (annotated_range.rule == Rule::kNone || (is_automatic && is_trimmed)) {
    std::erase_if(data.clips, is_annotated_range_marker);
    if (!picked_names.empty()) data.description += ", as picked examples";
    return;
  }
  RecordingFinder finder(annotated_range);
  for (const Clips video : videos)
    finder.add_video(video, picked_videos.contains(video.front().path));
  if (finder.clips.empty())
    throw_error(ErrorCode::kInvalidDataset, "{}: its annotated intervals have zero duration",
                data.clips.front().source_file.string());
  if (!finder.skipped_annotations.empty()) {
    observer.warn("these annotations are outside the annotated intervals and are skipped: " +
                  format_quoted_list(finder.skipped_annotations));
  }
  data.description += ", coded";
  if (finder.marked_video_count > 0) data.description += " where marked";
  if (finder.marked_video_count + picked_names.size() < videos.size()) {
    data.description += fmt::format("{} {}", finder.marked_video_count > 0 ? ", or else" : "",
                                    describe_annotation_rule(annotated_range.rule));
  }
  if (!picked_names.empty()) {
    data.description += fmt::format(", but as picked examples in {} of {} videos",
                                    picked_names.size(), videos.size());
  }
  data.clips = std::move(finder.clips);
  data.recordings = std::move(finder.recordings);
}

void remove_unknown_time(Dataset& data, std::map<std::filesystem::path, Intervals> gaps) {
  std::vector<Clip> clips;
  std::set<std::filesystem::path> labelled_videos;
  for (const Clips video : split_by_video(data.clips)) {
    Intervals& unknown = gaps[video.front().path];
    unknown = merge_intervals(std::move(unknown));
    const std::size_t first_clip_index = clips.size();
    for (Clip clip : video) {
      std::erase(clip.labels, kIgnoredLabel);
      if (!clip.labels.empty()) append_remaining_parts(clip, unknown, clips);
    }
    const Clips kept_clips = Clips(clips).subspan(first_clip_index);
    if (!kept_clips.empty()) labelled_videos.insert(video.front().path);
    std::ranges::copy(subtract_sets(merge_clip_intervals(video), merge_clip_intervals(kept_clips)),
                      std::back_inserter(unknown));
    unknown = merge_intervals(std::move(unknown));
  }
  data.clips = std::move(clips);
  for (const Clip& recording : std::exchange(data.recordings, {})) {
    if (labelled_videos.contains(recording.path))
      append_remaining_parts(recording, gaps[recording.path], data.recordings);
  }
}

}  // namespace

AnnotatedRangeSpec AnnotatedRangeSpec::parse(std::string_view text) {
  if (text == "none") return {Rule::kNone, {}};
  if (text == "span") return {Rule::kSpan, {}};
  if (text == "whole") return {Rule::kWhole, {}};
  AnnotatedRangeSpec part{Rule::kRanges, {}};
  for (const std::string_view range : split_string(text, ',')) {
    const std::vector<std::string_view> bounds = split_string(range, '-');
    const std::optional<double> start = parse_seconds(bounds.front());
    const std::optional<double> end =
        bounds.back().empty() ? kFullVideoInterval.end : parse_seconds(bounds.back());
    if (bounds.size() != 2 || !start || !end || *end <= *start) {
      throw_error(ErrorCode::kInvalidArgument,
                  "'{}' is not none, span, whole, or ranges such as 0-5:00,30:00-35:00", text);
    }
    part.ranges.push_back({*start, *end, true});
  }
  return part;
}

bool are_picked_examples(Clips events, double min_unannotated_seconds) {
  constexpr std::size_t kMaxExamplesPerLabel = 10;
  const Intervals covered = merge_clip_intervals(events);
  if (covered.empty()) return false;
  std::set<std::string_view> labels;
  for (const Clip& event : events) labels.insert(event.labels.begin(), event.labels.end());
  double unannotated_seconds = 0;
  for (std::size_t index = 1; index < covered.size(); ++index)
    unannotated_seconds += covered[index].start - covered[index - 1].end;
  return events.size() <= kMaxExamplesPerLabel * labels.size() &&
         unannotated_seconds > std::max(sum_durations(covered), min_unannotated_seconds);
}

void find_recordings(Dataset& data, const AnnotatedRangeSpec& annotated_range, Observer& observer) {
  const Clip first_clip = data.clips.front();
  std::map<std::filesystem::path, Intervals> gaps;
  for (const Clip& clip : data.clips) {
    if (is_gap_marker(clip)) gaps[clip.path].push_back(get_clip_interval(clip));
  }
  std::erase_if(data.clips, is_gap_marker);
  if (!data.clips.empty()) apply_annotated_range(data, annotated_range, observer);
  remove_unknown_time(data, std::move(gaps));
  if (!data.clips.empty()) return;
  throw_error(
      ErrorCode::kInvalidDataset, "{} has no label but '{}', '{}' or ignored ones",
      (first_clip.source_file.empty() ? first_clip.path.parent_path() : first_clip.source_file)
          .string(),
      kAnnotatedRangeLabel, kUnobservedLabel);
}

std::vector<Clip> compute_remaining_recordings(const Dataset& data,
                                               const std::vector<Clip>& kept_clips) {
  if (data.recordings.empty()) return {};
  std::map<std::filesystem::path, Intervals> kept_intervals;
  for (const Clip& clip : kept_clips) kept_intervals[clip.path].push_back(get_clip_interval(clip));
  for (auto& [path, intervals] : kept_intervals) intervals = merge_intervals(std::move(intervals));

  std::set<std::tuple<std::filesystem::path, std::string, Split>> kept_groups;
  for (const Clip& clip : kept_clips) kept_groups.emplace(clip.path, clip.group, clip.split);

  std::map<std::filesystem::path, Intervals> dropped_intervals;
  for (const Clips video : split_by_video(data.clips)) {
    Intervals& dropped = dropped_intervals[video.front().path];
    for (const ClipInterval& interval : merge_clip_intervals(video)) {
      std::ranges::copy(subtract_intervals(interval, kept_intervals[video.front().path]),
                        std::back_inserter(dropped));
    }
  }
  std::vector<Clip> parts;
  for (const Clip& part : data.recordings) {
    // Background between two intervals of unknown time has no clip, and follows its group.
    const ClipInterval interval = get_clip_interval(part);
    if (intersect_intervals(interval, kept_intervals[part.path]).empty() &&
        !(intersect_intervals(interval, dropped_intervals[part.path]).empty() &&
          kept_groups.contains({part.path, part.group, part.split}))) {
      continue;
    }
    for (const ClipInterval& sub_interval :
         subtract_intervals(interval, dropped_intervals[part.path])) {
      parts.push_back(make_interval_clip(part, sub_interval));
    }
  }
  return parts;
}

}  // namespace kinema
