#pragma once

// Statistics of predicted or annotated events, and the agreement of two annotations.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kinema/dataset.h"
#include "kinema/events.h"
#include "kinema/findings.h"

namespace kinema {

/// The events of one subject in one recording. Times are in seconds, rounded to milliseconds.
struct Ethogram {
  std::filesystem::path path;
  /// The path as the annotations give it, or `path` if several recordings have that name.
  std::string name;
  std::string subject;
  /// The annotated time without its gaps: sorted and disjoint.
  std::vector<ClipInterval> observed;
  /// Sorted by time. Each starts and ends in `observed`, and may span a gap.
  std::vector<Event> events;
  /// The end of the annotated time, including a final gap.
  double end = 0;
  /// The recording may continue after `end`, which is only the end of its last annotation.
  bool is_open_ended = false;
};

/// Two annotations of one subject in one recording, cut to the time that both observed.
struct EthogramPair {
  Ethogram first;
  Ethogram other;
};

struct Agreement {
  /// Cohen's kappa over time, with each set of simultaneous labels as a category.
  std::optional<double> kappa;
  /// The fraction of time with equal label sets.
  std::optional<double> frame_accuracy;
  double seconds = 0;
  std::vector<EthogramPair> pairs;
  /// A row per behaviour, and a last one for all: kappa and the agreement of the totals.
  ResultTable by_label;
  /// A row per recording, subject and behaviour: kappa and both totals.
  ResultTable by_recording;
};

/// The tables have the columns of the files of `kinema analyze`.
struct Analysis {
  /// Every behaviour of either annotation, sorted.
  std::vector<std::string> labels;
  std::vector<Ethogram> ethograms;
  /// A row per recording, subject and behaviour.
  ResultTable summary;
  /// A row per behaviour, over all recordings and subjects.
  ResultTable totals;
  /// A row per recording, subject and pair of behaviours of which one followed the other.
  ResultTable transitions;
  /// A row per recording, subject, behaviour and time bin, if `bin_seconds` was set.
  std::optional<ResultTable> bins;
  std::optional<Agreement> agreement;
};

struct AnalyzeOptions {
  /// The annotated time of a recording without `kAnnotatedRangeLabel` rows. By default it extends
  /// from 0 to the last annotation. Only `kWhole` and open ends need the video.
  AnnotatedRangeSpec annotated_ranges{};
  /// The width of the time bins.
  std::optional<double> bin_seconds{};
  /// Another annotation of the same recordings, to compare with.
  std::optional<EventSet> against{};
  /// The duration in seconds that a point event has for kappa. In totals it has none.
  double point_window = 1;
};

/// `events` come from `load_events`, or follow its rules.
Analysis analyze(const EventSet& events, const AnalyzeOptions& options = {},
                 Observer& observer = Observer::get_null_observer());

/// Returns the annotation files and the videos of `events`, which no output may replace.
std::vector<std::filesystem::path> list_event_files(const EventSet& events);

/// Writes CSV, or TSV if the name ends in `.tsv`. An empty `file` is standard output.
void write_table(const std::filesystem::path& file, const ResultTable& table);

}  // namespace kinema
