#include "metrics/ethograms.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "core/throw_error.h"
#include "dataset/intervals.h"

namespace kinema {
namespace {

/// A row of an annotation file, with a finite interval.
struct AnnotationRow {
  enum class Kind { kEvent, kGap, kAnnotatedRange, kBackground };

  Kind kind = Kind::kEvent;
  const Clip* clip = nullptr;
  ClipInterval interval;
};

/// Rounds as the event files do, so that all tables add up to the same totals.
double round_to_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

ClipInterval make_finite(ClipInterval interval, const Clip& clip,
                         const DurationReader& read_duration) {
  if (std::isinf(interval.end)) interval.end = std::max(interval.start, read_duration(clip));
  return {round_to_milliseconds(interval.start), round_to_milliseconds(interval.end)};
}

/// Whether `time` is in `set` or on its boundary.
bool touches_time(const Intervals& set, double time) {
  const auto interval = std::ranges::lower_bound(set, time, {}, &ClipInterval::end);
  return interval != set.end() && interval->start <= time;
}

/// Returns the annotated time of a recording without explicit ranges, for all its subjects.
Intervals apply_range_rule(std::span<const AnnotationRow> rows, const AnnotatedRangeSpec& spec,
                           const DurationReader& read_duration) {
  using Rule = AnnotatedRangeSpec::Rule;
  Intervals intervals;
  if (spec.rule == Rule::kRanges) {
    for (const ClipInterval& range : spec.ranges)
      intervals.push_back(make_finite(range, *rows.front().clip, read_duration));
    return merge_intervals(std::move(intervals));
  }
  if (spec.rule == Rule::kWhole)
    return {make_finite(kFullVideoInterval, *rows.front().clip, read_duration)};
  for (const AnnotationRow& row : rows) intervals.push_back(row.interval);
  intervals = merge_intervals(std::move(intervals));
  if (spec.rule == Rule::kNone) return intervals;
  return {{spec.rule == Rule::kSpan ? intervals.front().start : 0, intervals.back().end}};
}

/// `rows` are those of one recording.
Ethogram build_ethogram(std::span<const AnnotationRow> rows, const std::string& subject,
                        const AnnotatedRangeSpec& spec, const DurationReader& read_duration) {
  using Kind = AnnotationRow::Kind;
  Ethogram ethogram{rows.front().clip->path, rows.front().clip->name, subject, {}, {}};
  Intervals ranges;
  Intervals gaps;
  for (const auto& [kind, clip, interval] : rows) {
    if (clip->subject != subject && (kind == Kind::kEvent || !clip->subject.empty())) continue;
    if (kind == Kind::kEvent)
      ethogram.events.push_back({interval.start, interval.end, clip->labels.front()});
    if (kind == Kind::kGap && interval.start < interval.end) gaps.push_back(interval);
    if (kind == Kind::kAnnotatedRange) ranges.push_back(interval);
  }
  ethogram.is_open_ended = ranges.empty() && spec.rule == AnnotatedRangeSpec::Rule::kAutomatic;
  ranges = ranges.empty() ? apply_range_rule(rows, spec, read_duration)
                          : merge_intervals(std::move(ranges));
  gaps = merge_intervals(std::move(gaps));

  Intervals observed;
  for (const ClipInterval& range : ranges) {
    // An empty range is kept for its point events.
    if (range.start == range.end) observed.push_back(range);
    for (const ClipInterval& part : subtract_intervals(range, gaps))
      observed.push_back({part.start, part.end});
    ethogram.end = range.end;
  }
  restrict_to_observed(ethogram, std::move(observed));
  return ethogram;
}

std::set<std::string> list_row_subjects(std::span<const AnnotationRow> rows) {
  std::set<std::string> subjects;
  for (const AnnotationRow& row : rows) {
    if (row.kind == AnnotationRow::Kind::kEvent || !row.clip->subject.empty())
      subjects.insert(row.clip->subject);
  }
  return subjects.empty() ? std::set<std::string>{""} : subjects;
}

void validate_annotation(const Clip& clip, AnnotationRow::Kind kind) {
  const auto [start, end, clamp] = clip.interval.value_or(kFullVideoInterval);
  const bool has_label = kind != AnnotationRow::Kind::kEvent || clip.labels.size() == 1;
  if (std::isfinite(start) && start >= 0 && end >= start && has_label) return;
  throw_error(ErrorCode::kInvalidDataset, "{}: an event needs one label and 0 <= start <= end",
              clip.describe());
}

}  // namespace

void restrict_to_observed(Ethogram& ethogram, Intervals observed) {
  std::vector<Event> events;
  for (Event& event : ethogram.events) {
    if (event.start < event.end) {
      Intervals parts = intersect_intervals({event.start, event.end}, observed);
      std::erase_if(parts, [](const ClipInterval& part) { return part.start == part.end; });
      if (parts.empty()) continue;
      event.start = parts.front().start;
      event.end = parts.back().end;
    } else if (!touches_time(observed, event.start)) {
      continue;
    }
    events.push_back(std::move(event));
  }
  std::ranges::sort(
      events, {}, [](const Event& event) { return std::tie(event.start, event.end, event.label); });
  ethogram.events = std::move(events);
  ethogram.observed = std::move(observed);
}

std::vector<Ethogram> build_ethograms(const EventSet& events, const AnnotatedRangeSpec& spec,
                                      const DurationReader& read_duration) {
  using Kind = AnnotationRow::Kind;
  std::map<std::filesystem::path, std::vector<AnnotationRow>> recordings;
  const auto add_row = [&](const Clip& clip, Kind kind) {
    validate_annotation(clip, kind);
    recordings[clip.path].push_back(
        {kind, &clip,
         make_finite(clip.interval.value_or(kFullVideoInterval), clip, read_duration)});
  };
  for (const Clip& clip : events.events) add_row(clip, Kind::kEvent);
  for (const Clip& clip : events.gaps) add_row(clip, Kind::kGap);
  for (const Clip& clip : events.annotated_ranges)
    add_row(clip, clip.labels.empty() ? Kind::kAnnotatedRange : Kind::kBackground);

  std::vector<Ethogram> ethograms;
  for (const auto& [path, rows] : recordings) {
    for (const std::string& subject : list_row_subjects(rows)) {
      Ethogram& ethogram =
          ethograms.emplace_back(build_ethogram(rows, subject, spec, read_duration));
      if (ethogram.name.empty()) ethogram.name = path.string();
    }
  }
  return ethograms;
}

}  // namespace kinema
