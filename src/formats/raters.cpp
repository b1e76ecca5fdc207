#include "formats/raters.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/throw_error.h"
#include "dataset/intervals.h"
#include "dataset/labels.h"
#include "dataset/recordings.h"
#include "dataset/text.h"

namespace kinema {
namespace {

using Annotations = std::vector<Annotation>;
using Rule = AnnotatedRangeSpec::Rule;
/// The classes that each source uses, in any video.
using Vocabularies = std::map<std::string, std::set<std::string>>;

/// Sources are compared in pairs.
constexpr std::size_t kMaxSourcesPerVideo = 1000;

/// What one source says about one video.
struct Source {
  std::string name;
  std::vector<Clip> events;
  std::vector<Clip> markers;
  bool is_exhaustive = false;
};

bool is_class_label(const std::string& label) {
  return label != kBackground && label != kIgnoredLabel;
}

Intervals compute_span(const Intervals& set) {
  return set.empty() ? set : Intervals{{set.front().start, set.back().end}};
}

std::vector<Source> split_by_source(const Annotations& video) {
  std::map<std::string, Source> sources;
  for (const Annotation& annotation : video) {
    if (is_gap_marker(annotation.clip)) continue;
    Source& source = sources[annotation.describe_source()];
    (is_marker(annotation.clip) ? source.markers : source.events).push_back(annotation.clip);
    source.is_exhaustive = annotation.is_exhaustive;
  }
  if (sources.size() > kMaxSourcesPerVideo) {
    throw_error(ErrorCode::kLimitExceeded,
                "{} is annotated in {} files, observations or by raters, and the limit is {}",
                video.front().clip.name, sources.size(), kMaxSourcesPerVideo);
  }
  std::vector<Source> list;
  for (auto& [name, source] : sources) list.emplace_back(std::move(source)).name = name;
  return list;
}

/// One source's annotation of one subject.
struct Rating {
  Rating(const Source& source, const std::string& subject) : source_name(source.name) {
    std::vector<Clip> events = source.events;
    std::vector<Clip> markers = source.markers;
    std::erase_if(events, [&](const Clip& clip) { return clip.subject != subject; });
    std::erase_if(markers, [&](const Clip& clip) {
      return !clip.subject.empty() && clip.subject != subject;
    });
    for (const Clip& event : events) {
      // An open end is bounded so that durations are finite.
      constexpr double kMaxSeconds = 1e9;
      const ClipInterval interval = get_clip_interval(event);
      if (is_class_label(event.labels.front()) &&
          interval.start < std::min(interval.end, kMaxSeconds))
        intervals_by_label[event.labels.front()].push_back(
            {interval.start, std::min(interval.end, kMaxSeconds), true});
    }
    for (auto& [label, intervals] : intervals_by_label) {
      intervals = merge_intervals(std::move(intervals));
      std::ranges::copy(intervals, std::back_inserter(labelled));
    }
    labelled = merge_intervals(std::move(labelled));
    known = merge_clip_intervals(markers.empty() ? events : markers);
    if (markers.empty() && (source.is_exhaustive || !are_picked_examples(events)))
      known = compute_span(known);
  }

  std::string source_name;
  std::map<std::string, Intervals> intervals_by_label;
  Intervals labelled;
  /// The time in which the absence of a label means that it does not apply.
  Intervals known;
};

/// Returns the time at which `first` has a label that `second` denies.
Intervals find_denied_time(const Rating& first, const Rating& second) {
  Intervals denied;
  for (const auto& [label, intervals] : first.intervals_by_label) {
    Intervals parts = intersect_sets(intersect_sets(intervals, first.known), second.known);
    if (const auto other = second.intervals_by_label.find(label);
        other != second.intervals_by_label.end()) {
      parts = subtract_sets(parts, other->second);
    }
    std::ranges::copy(parts, std::back_inserter(denied));
  }
  return denied;
}

/// Finds where raters disagree, and sums that up over a dataset.
class RaterComparison {
 public:
  explicit RaterComparison(Vocabularies vocabularies) : vocabularies_(std::move(vocabularies)) {}

  /// Appends a gap marker to `video` for each disagreement.
  void compare_sources(const std::vector<Source>& sources, Annotations& video) {
    std::map<std::string, std::vector<Rating>> ratings_by_subject;
    for (const Source& source : sources) {
      std::set<std::string> subjects;
      for (const Clip& event : source.events) subjects.insert(event.subject);
      for (const std::string& subject : subjects)
        ratings_by_subject[subject].emplace_back(source, subject);
    }
    Clip marker = video.front().clip;
    marker.labels = {std::string(kUnobservedLabel)};
    for (const auto& [subject, ratings] : ratings_by_subject) {
      Intervals disputed;
      for (auto first = ratings.begin(); first != ratings.end(); ++first) {
        for (auto second = first + 1; second != ratings.end(); ++second)
          std::ranges::copy(compare_ratings(*first, *second, marker.name),
                            std::back_inserter(disputed));
      }
      marker.subject = subject;
      for (const ClipInterval& interval : merge_intervals(std::move(disputed))) {
        marker.interval = interval;
        video.push_back({marker});
      }
    }
  }

  void report_disagreements(Observer& observer) const {
    if (disagreements_.empty()) return;
    if (disputed_fraction_sum_ > 0.5 * static_cast<double>(pair_count_)) {
      throw_error(ErrorCode::kInvalidDataset,
                  "raters disagree on most of the time that they labelled: {}. Keep one rater's "
                  "annotations of each video",
                  format_quoted_list(disagreements_));
    }
    observer.warn("raters disagree, and the time at which they do is left out as unknown: " +
                  format_quoted_list(disagreements_));
  }

 private:
  /// Sources complement each other, and are not raters, if they use separate sets of labels or
  /// hardly ever label the same time.
  bool are_raters(const Rating& first, const Rating& second) {
    constexpr double kMinSharedFraction = 0.1;
    const std::set<std::string>& second_labels = vocabularies_[second.source_name];
    const double shared_seconds = sum_durations(intersect_sets(first.labelled, second.labelled));
    return shared_seconds > kMinSharedFraction * std::min(sum_durations(first.labelled),
                                                          sum_durations(second.labelled)) &&
           std::ranges::any_of(vocabularies_[first.source_name], [&](const std::string& label) {
             return second_labels.contains(label);
           });
  }

  Intervals compare_ratings(const Rating& first, const Rating& second,
                            const std::string& video_name) {
    if (!are_raters(first, second)) return {};
    ++pair_count_;
    Intervals disputed = find_denied_time(first, second);
    std::ranges::copy(find_denied_time(second, first), std::back_inserter(disputed));
    disputed = merge_intervals(std::move(disputed));
    // Formats round times to milliseconds, each in its own way.
    constexpr double kRoundingSeconds = 0.002;
    std::erase_if(disputed,
                  [](ClipInterval part) { return part.end - part.start < kRoundingSeconds; });
    if (disputed.empty()) return disputed;
    const double labelled_seconds = sum_durations(first.labelled) +
                                    sum_durations(subtract_sets(second.labelled, first.labelled));
    const double fraction = sum_durations(disputed) / labelled_seconds;
    disputed_fraction_sum_ += fraction;
    disagreements_.push_back(fmt::format("{} and {} on {:.0f}% of the labelled time of {}",
                                         first.source_name, second.source_name, 100 * fraction,
                                         video_name));
    return disputed;
  }

  Vocabularies vocabularies_;
  std::vector<std::string> disagreements_;
  std::size_t pair_count_ = 0;
  double disputed_fraction_sum_ = 0;
};

/// Appends markers for `events`, which lie in one extent: for that extent if `uses_span`, and
/// otherwise for each event.
void mark_extent(const std::vector<Clip>& events, bool uses_span, Annotations& video) {
  const bool is_divided = std::ranges::any_of(events, [&](const Clip& event) {
    return event.group != events.front().group || event.split != events.front().split;
  });
  for (Clip marker : events) {
    marker.labels = {std::string(kAnnotatedRangeLabel)};
    if (!uses_span || is_divided) {
      video.push_back({marker});
      continue;
    }
    marker.interval = compute_span(merge_clip_intervals(events)).front();
    return video.push_back({marker});
  }
}

/// Applies the span rule to each run of overlapping sources that have no markers of their own,
/// unless applying it to the video as a whole gives the same result.
void add_source_markers(const std::vector<Source>& sources, Rule rule, Annotations& video) {
  if (rule != Rule::kAutomatic && rule != Rule::kSpan) return;
  Intervals extents;
  std::vector<Clip> events;
  bool has_markers = false;
  bool is_exhaustive = false;
  for (const Source& source : sources) {
    if (source.events.empty()) return;  // A file of markers applies to the other files.
    has_markers |= !source.markers.empty();
    if (!source.markers.empty()) continue;
    is_exhaustive |= source.is_exhaustive;
    extents.push_back(compute_span(merge_clip_intervals(source.events)).front());
    std::ranges::copy(source.events, std::back_inserter(events));
  }
  extents = merge_intervals(std::move(extents));
  if (!has_markers && extents.size() == 1 && !(is_exhaustive && are_picked_examples(events, 0)))
    return;
  std::map<std::ptrdiff_t, std::vector<Clip>> events_by_extent;
  for (Clip& event : events) {
    const double start = get_clip_interval(event).start;
    events_by_extent[std::ranges::upper_bound(extents, start, {}, &ClipInterval::start) -
                     extents.begin()]
        .push_back(std::move(event));
  }
  for (const auto& [index, extent_events] : events_by_extent) {
    mark_extent(extent_events,
                rule == Rule::kSpan || is_exhaustive || !are_picked_examples(extent_events), video);
  }
}

}  // namespace

void merge_overlapping_events(Annotations& annotations) {
  const auto get_track = [](const Annotation& annotation) {
    const Clip& clip = annotation.clip;
    return std::tie(clip.path.native(), clip.subject, clip.labels, clip.group, clip.split);
  };
  std::ranges::stable_sort(annotations, {}, [&](const Annotation& annotation) {
    const ClipInterval interval = get_clip_interval(annotation.clip);
    return std::tuple(get_track(annotation), interval.start, interval.end);
  });
  Annotations merged;
  for (Annotation& annotation : annotations) {
    const ClipInterval interval = get_clip_interval(annotation.clip);
    const bool is_same_track = !merged.empty() && get_track(merged.back()) == get_track(annotation);
    const ClipInterval previous = is_same_track ? get_clip_interval(merged.back().clip) : interval;
    if (!is_same_track || (interval.start >= previous.end && interval.start > previous.start)) {
      merged.push_back(std::move(annotation));
    } else if (interval.end > previous.end) {
      merged.back().clip.interval = {previous.start, interval.end, interval.clamp};
    }
  }
  annotations = std::move(merged);
}

Annotations combine_sources(Annotations annotations, const DatasetReadContext& context) {
  Vocabularies vocabularies;
  std::map<std::string, Annotations> videos;
  for (Annotation& annotation : annotations) {
    const std::string& label = annotation.clip.labels.front();
    if (is_class_label(label) && !is_marker(annotation.clip))
      vocabularies[annotation.describe_source()].insert(label);
    videos[annotation.clip.path.native()].push_back(std::move(annotation));
  }
  annotations.clear();
  RaterComparison comparison(std::move(vocabularies));
  std::vector<std::string> shared_videos;
  for (auto& [path, video] : videos) {
    const std::vector<Source> sources = split_by_source(video);
    if (sources.size() > 1) {
      shared_videos.push_back(video.front().clip.name);
      merge_overlapping_events(video);
      comparison.compare_sources(sources, video);
    }
    if (!context.is_analysis)
      add_source_markers(sources, context.options.annotated_ranges.rule, video);
    std::ranges::move(video, std::back_inserter(annotations));
    video = Annotations();
  }
  comparison.report_disagreements(context.observer);
  if (!shared_videos.empty()) {
    context.observer.warn("these videos are in several observations or files, which are merged: " +
                          format_quoted_list(shared_videos));
  }
  return annotations;
}

}  // namespace kinema
