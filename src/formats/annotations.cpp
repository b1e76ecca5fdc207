#include "formats/annotations.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/throw_error.h"
#include "dataset/clip_validation.h"
#include "dataset/intervals.h"
#include "dataset/labels.h"
#include "dataset/recordings.h"
#include "dataset/text.h"
#include "formats/raters.h"

namespace kinema {
namespace {

using Annotations = std::vector<Annotation>;

std::string get_subject_name(const Annotation& annotation) {
  return annotation.clip.subject.empty() ? std::string(kNoSubject) : annotation.clip.subject;
}

std::string format_name_set(const std::set<std::string>& names) {
  return format_quoted_list({names.begin(), names.end()});
}

/// Whether `clip` is a video in a class directory rather than a row of a file.
bool is_directory_clip(const Clip& clip) { return clip.source_file.empty(); }

void map_labels(Annotations& annotations, const DatasetReadContext& context) {
  LabelMapper mapper(context.options);
  LabelChecker checker(context.errors);
  std::map<std::string, std::optional<std::string>> new_names;
  std::set<std::string> reserved_names;
  for (Annotation& annotation : annotations) {
    std::string& label = annotation.clip.labels.front();
    const auto [entry, is_new] = new_names.try_emplace(label);
    if (is_new) entry->second = mapper.map_label(label);
    label = entry->second.value_or(std::string(kIgnoredLabel));
    if (entry->second) checker.check_label(label, annotation.clip);
    if (is_marker(annotation.clip) && is_directory_clip(annotation.clip))
      reserved_names.insert(entry->first);
  }
  context.errors.set_current_file({});
  if (!reserved_names.empty()) {
    context.errors.add(0, "a class directory has a reserved name, which cannot be a class: {}",
                       format_name_set(reserved_names));
  }
  if (!annotations.empty() && context.errors.empty()) mapper.check_all_used();
}

void filter_by_subject(Annotations& annotations, const std::vector<std::string>& names,
                       const std::set<std::string>& available_subjects) {
  std::set<std::string> selected_subjects;
  for (const std::string& name : names) {
    if (!available_subjects.contains(normalize_nfc(name))) {
      throw Error(ErrorCode::kInvalidArgument,
                  fmt::format("'{}' is not among the subjects, which are {}", name,
                              format_name_set(available_subjects)),
                  "subjects");
    }
    selected_subjects.insert(normalize_nfc(name));
  }
  // A marker without a subject applies to the selected subjects, except in videos that are
  // annotated only for other subjects.
  std::set<std::filesystem::path> other_subject_videos;
  std::set<std::filesystem::path> selected_subject_videos;
  for (const Annotation& annotation : annotations) {
    if (is_marker(annotation.clip) && annotation.clip.subject.empty()) continue;
    (selected_subjects.contains(get_subject_name(annotation)) ? selected_subject_videos
                                                              : other_subject_videos)
        .insert(annotation.clip.path);
  }
  std::erase_if(annotations, [&](const Annotation& annotation) {
    const Clip& clip = annotation.clip;
    if (is_marker(clip) && clip.subject.empty()) {
      return other_subject_videos.contains(clip.path) &&
             !selected_subject_videos.contains(clip.path);
    }
    return !is_directory_clip(clip) && !selected_subjects.contains(get_subject_name(annotation));
  });
}

void select_subjects(Annotations& annotations, const DatasetReadContext& context) {
  std::set<std::string> available_subjects;
  std::map<std::filesystem::path, std::set<std::string>> subjects_by_video;
  for (const Annotation& annotation : annotations) {
    if (is_marker(annotation.clip) || is_directory_clip(annotation.clip)) continue;
    available_subjects.insert(get_subject_name(annotation));
    subjects_by_video[annotation.clip.path].insert(get_subject_name(annotation));
  }
  const std::vector<std::string>& names = context.options.subjects;
  if (available_subjects.empty() || std::ranges::count(names, "all") > 0) return;
  // A scan names no subject, and is compared with the selected subject of other annotations.
  if (context.is_analysis && available_subjects == std::set{std::string(kNoSubject)}) return;
  if (!names.empty()) return filter_by_subject(annotations, names, available_subjects);
  if (context.is_analysis) return;
  for (const auto& [video, subjects] : subjects_by_video) {
    if (subjects.size() == 1) continue;
    throw Error(ErrorCode::kInvalidDataset,
                fmt::format("{} has annotations of several subjects: {}; select one by its name, "
                            "or 'all' to merge them",
                            video.filename().string(), format_name_set(subjects)),
                "subjects");
  }
  if (available_subjects.size() > 1) {
    context.observer.warn("each video has one subject, and all are read: " +
                          format_name_set(available_subjects));
  }
}

void expand_point_events(Annotations& annotations, const DatasetReadContext& context) {
  const double window_seconds = context.options.point_window;
  if (!(window_seconds > 0))
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("the window of point events is {} s, but must be greater than 0",
                            window_seconds),
                "point_window");
  std::size_t point_event_count = 0;
  for (Annotation& annotation : annotations) {
    std::optional<ClipInterval>& interval = annotation.clip.interval;
    if (!interval || interval->start != interval->end) continue;
    *interval = {std::max(interval->start - window_seconds / 2, 0.0),
                 interval->end + window_seconds / 2, true};
    ++point_event_count;
  }
  if (point_event_count == 0) return;
  context.observer.warn(fmt::format("point events, each expanded to a {} s interval: {}",
                                    window_seconds, point_event_count));
}

/// Gives the annotations that have no `member`, as those of an ELAN file have no group, the value
/// that their video has in other files, if that is unique.
template <class Value>
void inherit_from_video(Annotations& annotations, Value Clip::*member) {
  std::map<std::filesystem::path, std::set<Value>> values_by_video;
  for (const Annotation& annotation : annotations) {
    const Clip& clip = annotation.clip;
    if (clip.*member != Value()) values_by_video[clip.path].insert(clip.*member);
  }
  for (Annotation& annotation : annotations) {
    const auto values = values_by_video.find(annotation.clip.path);
    if (values != values_by_video.end() && values->second.size() == 1)
      annotation.clip.*member = *values->second.begin();
  }
}

/// Removes the time of `gaps` from `event`, if they apply to its subject.
void append_observed_parts(const Clip& event, const std::map<std::string, Intervals>& gaps,
                           std::vector<Clip>& output) {
  Intervals unknown;
  for (const std::string& subject : {std::string(), event.subject}) {
    if (const auto set = gaps.find(subject); set != gaps.end())
      std::ranges::copy(intersect_intervals(*event.interval, set->second),
                        std::back_inserter(unknown));
  }
  if (event.interval->start == event.interval->end) return output.push_back(event);
  append_remaining_parts(event, merge_intervals(std::move(unknown)), output);
}

/// Adds to `set.gaps` the time of `ignored_events` in which their subject has no other event.
void add_ignored_time(const std::vector<Clip>& ignored_events, EventSet& set) {
  std::map<std::pair<std::filesystem::path, std::string>, Intervals> labelled;
  for (const Clip& event : set.events)
    labelled[{event.path, event.subject}].push_back(*event.interval);
  for (auto& [key, intervals] : labelled) intervals = merge_intervals(std::move(intervals));
  for (const Clip& event : ignored_events) {
    if (event.interval->start < event.interval->end)
      append_remaining_parts(event, labelled[{event.path, event.subject}], set.gaps);
  }
}

/// Adds the label of `row` to `clip`. Returns false if `clip` already has that label.
bool merge_row(Clip& clip, const Clip& row, ErrorList& errors) {
  if (row.split != clip.split) {
    errors.add(row.source_line, "'{}' is in another split on line {}", row.name, clip.source_line);
  }
  if (row.group != clip.group) {
    errors.add(row.source_line, "'{}' is in the group '{}' here, but in '{}' on line {}", row.name,
               row.group, clip.group, clip.source_line);
  }
  if (row.subject != clip.subject) clip.subject.clear();
  const std::string& label = row.labels.front();
  if (std::ranges::binary_search(clip.labels, label)) return false;
  clip.labels.insert(std::ranges::lower_bound(clip.labels, label), label);
  return true;
}

std::vector<Clip> merge_identical_intervals(Annotations annotations,
                                            const DatasetReadContext& context) {
  std::vector<Clip> clips;
  std::map<std::tuple<std::string, double, double, std::string>, std::size_t> index_by_interval;
  std::size_t duplicate_count = 0;
  for (Annotation& annotation : annotations) {
    Clip& clip = annotation.clip;
    const ClipInterval interval = clip.interval.value_or(ClipInterval());
    const auto [entry, is_new] =
        index_by_interval.try_emplace({clip.path.string(), interval.start, interval.end,
                                       is_marker(clip) ? clip.labels.front() : ""},
                                      clips.size());
    if (is_new) {
      clips.push_back(std::move(clip));
      continue;
    }
    context.errors.set_current_file(clip.source_file);
    if (!merge_row(clips[entry->second], clip, context.errors) && !is_marker(clip) &&
        clip.labels.front() != kIgnoredLabel) {
      ++duplicate_count;
    }
  }
  for (Clip& clip : clips) {
    if (clip.labels.size() > 1) std::erase(clip.labels, kIgnoredLabel);
    if (clip.labels.size() > 1) std::erase(clip.labels, kBackground);
  }
  if (duplicate_count > 0) {
    context.observer.warn(fmt::format("repeated rows, not counted again: {}", duplicate_count));
  }
  return clips;
}

}  // namespace

std::vector<Clip> convert_annotations_to_clips(Annotations annotations,
                                               const DatasetReadContext& context) {
  map_labels(annotations, context);
  // Invalid rows are still merged, so that all errors are reported together.
  if (!context.errors.empty()) return merge_identical_intervals(std::move(annotations), context);
  select_subjects(annotations, context);
  expand_point_events(annotations, context);
  inherit_from_video(annotations, &Clip::group);
  inherit_from_video(annotations, &Clip::split);
  return merge_identical_intervals(combine_sources(std::move(annotations), context), context);
}

EventSet convert_annotations_to_events(Annotations annotations, const DatasetReadContext& context) {
  map_labels(annotations, context);
  context.errors.throw_if_any();
  select_subjects(annotations, context);
  for (Annotation& annotation : annotations) {
    annotation.clip.interval = get_clip_interval(annotation.clip);
    annotation.clip.group.clear();
    annotation.clip.split = Split::kNone;
  }
  annotations = combine_sources(std::move(annotations), context);
  merge_overlapping_events(annotations);

  EventSet set;
  std::vector<Clip> events;
  std::vector<Clip> ignored_events;
  std::map<std::filesystem::path, std::map<std::string, Intervals>> gaps;
  for (Annotation& annotation : annotations) {
    Clip& clip = annotation.clip;
    const std::string label = clip.labels.front();
    // `annotations` is sorted by time within each video, subject and label.
    if (is_gap_marker(clip)) gaps[clip.path][clip.subject].push_back(*clip.interval);
    std::vector<Clip>& list = is_gap_marker(clip)                       ? set.gaps
                              : label == kIgnoredLabel                  ? ignored_events
                              : is_marker(clip) || label == kBackground ? set.annotated_ranges
                                                                        : events;
    if (&list != &events && label != kBackground) clip.labels.clear();
    list.push_back(std::move(clip));
  }
  for (const Clip& event : events) append_observed_parts(event, gaps[event.path], set.events);
  add_ignored_time(ignored_events, set);
  for (std::vector<Clip>* clips : {&set.events, &set.gaps, &set.annotated_ranges})
    sort_clips(*clips);
  return set;
}

}  // namespace kinema
