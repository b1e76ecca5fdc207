#include "kinema/analyze.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "kinema/video.h"
#include "metrics/analysis_tables.h"
#include "metrics/ethograms.h"
#include "video/reader.h"

namespace kinema {
namespace {

double read_annotated_video_duration(const Clip& clip) {
  try {
    const double duration = VideoReader(clip.path).get_expected_duration();
    return duration > 0 ? duration : inspect_video(clip.path).duration;
  } catch (const Error& error) {
    throw_error(error.code(), "the end of the video is needed, but cannot be read: {}",
                error.what());
  }
}

std::set<std::string> collect_event_labels(const EventSet& events) {
  std::set<std::string> labels;
  for (const Clip& event : events.events) labels.insert(event.labels.begin(), event.labels.end());
  return labels;
}

/// Warns of labels that only one annotation has, which may be two spellings of one behaviour.
std::vector<std::string> list_analysis_labels(const EventSet& events,
                                              const std::optional<EventSet>& against,
                                              Observer& observer) {
  std::set<std::string> labels = collect_event_labels(events);
  if (against) {
    std::set<std::string> other_labels = collect_event_labels(*against);
    std::vector<std::string> unmatched;
    std::ranges::set_symmetric_difference(labels, other_labels, std::back_inserter(unmatched));
    if (!unmatched.empty())
      observer.warn("these labels are in only one annotation: " + format_quoted_list(unmatched));
    labels.merge(other_labels);
  }
  return {labels.begin(), labels.end()};
}

void check_analysis_duration(double seconds, const char* parameter) {
  if (seconds >= 0.001 && std::isfinite(seconds)) return;
  throw Error(ErrorCode::kInvalidArgument,
              fmt::format("the duration is {} s, expected at least 0.001", seconds), parameter);
}

}  // namespace

std::vector<std::filesystem::path> list_event_files(const EventSet& events) {
  std::set<std::filesystem::path> files;
  for (const auto* clips : {&events.events, &events.gaps, &events.annotated_ranges}) {
    for (const Clip& clip : *clips) files.insert({clip.source_file, clip.path});
  }
  return {files.begin(), files.end()};
}

Analysis analyze(const EventSet& events, const AnalyzeOptions& options, Observer& observer) {
  if (options.bin_seconds) check_analysis_duration(*options.bin_seconds, "bin_width");
  check_analysis_duration(options.point_window, "point_window");
  std::map<std::filesystem::path, double> durations;
  const DurationReader read_duration = [&](const Clip& clip) {
    if (!durations.contains(clip.path)) durations[clip.path] = read_annotated_video_duration(clip);
    return durations[clip.path];
  };

  Analysis analysis;
  analysis.labels = list_analysis_labels(events, options.against, observer);
  analysis.ethograms = build_ethograms(events, options.annotated_ranges, read_duration);
  analysis.summary = make_summary_table(analysis.ethograms, analysis.labels);
  analysis.totals = make_totals_table(analysis.ethograms, analysis.labels);
  analysis.transitions = make_transitions_table(analysis.ethograms);
  if (options.bin_seconds)
    analysis.bins = make_bins_table(analysis.ethograms, analysis.labels, *options.bin_seconds);
  if (options.against) {
    // The rule applies to the reference alone: the span of a scan would hide the events it missed.
    analysis.agreement = compute_agreement(
        pair_ethograms(build_ethograms(events, {}, read_duration),
                       build_ethograms(*options.against, options.annotated_ranges, read_duration),
                       observer),
        analysis.labels, options.point_window);
  }
  return analysis;
}

}  // namespace kinema
