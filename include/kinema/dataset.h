#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kinema/observer.h"
#include "kinema/protocol.h"
#include "kinema/video_input.h"

namespace kinema {

/// A half-open interval [start, end) of a video, in seconds from its first frame.
struct ClipInterval {
  double start = 0;
  double end = 0;
  /// If true, an `end` beyond the video's duration is clamped instead of being an error. Set for
  /// published ranges and for an open (infinite) end.
  bool clamp = false;

  bool operator==(const ClipInterval&) const = default;
};

/// The label of an interval that contains none of the classes.
inline constexpr std::string_view kBackground = "background";
/// The label that marks a range of a video as annotated. It never becomes a class.
inline constexpr std::string_view kAnnotatedRangeLabel = "coded";

enum class Split { kNone, kTrain, kValidation, kTest };

/// A labelled video, directory of numbered images, or interval of either.
struct Clip {
  std::filesystem::path path;
  /// The path relative to the dataset's directory, or as written in its manifest.
  std::string name;
  /// Sorted, and never empty.
  std::vector<std::string> labels;
  /// Shared by related clips, such as those of one person. Empty in a set without groups.
  std::string group;
  Split split = Split::kNone;
  std::optional<ClipInterval> interval;
  /// The file and line that list the clip. Empty for a clip found by a directory scan.
  std::filesystem::path source_file;
  std::size_t source_line = 0;
  /// The frames of an in-memory video. `path` is then its unique identifier.
  std::shared_ptr<const FrameArray> frames = nullptr;
  /// A feature vector from an external model, appended to the signature as one more channel. All
  /// clips that a model trains on or predicts need vectors of the same length, or none.
  std::vector<float> vector{};
  /// For an image directory, the dataset's frame rate. Overrides `VideoOptions::fps`.
  std::optional<double> image_rate{};
  /// The annotated individual. Empty if the annotation names none, or if several share the clip.
  std::string subject{};

  VideoInput to_video_input() const { return {path, frames, image_rate}; }

  /// For messages: "day1.mp4, 3 to 5.5 s (clips.csv:7)".
  std::string describe() const;
};

/// How a data set's groups were found.
struct Grouping {
  /// Only with `kPublishedNaming` are group names comparable across datasets.
  enum class Source { kNone, kColumn, kPattern, kPublishedNaming, kRecording };

  Source source = Source::kNone;
  /// Each group is known to be one person.
  bool groups_are_persons = false;
  /// A sentence for the output.
  std::string description;
};

/// The part of a published dataset that is present in a directory.
struct PublishedCopy {
  /// The set's own protocol.
  Protocol protocol = Protocol::kWeizmann;
  /// Such as "UCF Sports".
  std::string name;
  /// The videos in the directory that belong to the dataset.
  std::set<std::filesystem::path> videos;
  /// The number of distinct videos found, and the number published.
  std::size_t found_video_count = 0;
  std::size_t published_video_count = 0;
  /// Videos or split lists are missing, so metrics are not comparable with published ones.
  bool partial = false;
  /// The published splits by their numbers, each with the videos that it uses.
  std::map<int, std::map<std::filesystem::path, Split>> splits;
  /// `protocol` is the default, because the splits were requested or provide the labels.
  bool splits_apply = false;
};

struct Dataset {
  /// Ordered by path and time, whatever the order of the files or rows.
  std::vector<Clip> clips;
  /// Every label, sorted.
  std::vector<std::string> classes;
  Grouping grouping;
  /// A summary for the output. It identifies a partial copy, with counts.
  std::string description;
  /// The annotated ranges of long videos, in which time outside all clips is background. Each has
  /// an interval and no labels. Sorted like `clips`; those of one video do not overlap.
  std::vector<Clip> recordings{};
  std::optional<PublishedCopy> published{};

  bool is_partial() const { return published && published->partial; }
  /// Returns the paths of the videos and of the files that list them.
  std::vector<std::filesystem::path> list_files() const;

  /// Returns the clips at `indices`, with only their classes, and their recordings minus the
  /// intervals of the excluded clips.
  Dataset select_subset(std::span<const std::size_t> indices) const;
};

/// The annotated range of each video that has no `kAnnotatedRangeLabel` annotation.
struct AnnotatedRangeSpec {
  enum class Rule {
    /// `kSpan`, but `kWhole` for KTH's ranges, and `kNone` for trimmed clips and for a few examples
    /// in a long recording.
    kAutomatic,
    /// The intervals are trimmed clips, and nothing is known of the time between them.
    kNone,
    /// From the start of a video's first annotation to the end of its last.
    kSpan,
    kWhole,
    kRanges,
  };

  Rule rule = Rule::kAutomatic;
  std::vector<ClipInterval> ranges;

  /// Reads `none`, `span`, `whole`, or ranges such as `0-5:00,30:00-`.
  static AnnotatedRangeSpec parse(std::string_view text);
};

struct DatasetOptions {
  /// A regular expression whose first capture, or else whole match, is a clip's group.
  std::string group_by{};
  /// Use KTH's complete videos instead of the ranges in its `00sequences.txt`.
  bool whole_videos = false;
  /// Keep manifest rows whose file is missing, for a run that skips and records bad clips.
  bool keep_missing = false;

  AnnotatedRangeSpec annotated_ranges{};
  /// The subjects whose annotations are read, or "all". Required if a video has several subjects.
  std::vector<std::string> subjects{};
  /// The duration in seconds of the interval around a point event.
  double point_window = 1;
  /// The ELAN tiers to read. By default, those that depend on no other.
  std::vector<std::string> tiers{};
  /// Label ELAN annotations with their tier's name, whatever their text.
  bool tier_labels = false;

  /// The location of a published dataset's split lists, if not in or next to its directory.
  std::filesystem::path split_lists{};
  /// The 1-based number of the published split that sets `Clip::split`.
  std::optional<int> split{};

  /// Labels to leave out. Time that has no other label becomes unknown, not background.
  std::vector<std::string> ignored_labels{};
  /// Renames labels, from old name to new. Labels with the same new name are merged.
  std::map<std::string, std::string> label_map{};
};

/// Loads a directory of class directories, an unpacked published dataset, a CSV manifest, a BORIS
/// project or export, an ELAN file, or a directory of annotation files. Decodes no video.
Dataset load_dataset(const std::filesystem::path& path, const DatasetOptions& options = {},
                     Observer& observer = Observer::get_null_observer());

/// Loads several such inputs as one dataset. A video may occur in more than one.
Dataset load_dataset(std::span<const std::filesystem::path> paths,
                     const DatasetOptions& options = {},
                     Observer& observer = Observer::get_null_observer());

/// Predicted or annotated events, for analysis. Each list is sorted by path and time, and each clip
/// has an interval, whose end is infinite if it extends to the end of the video.
struct EventSet {
  /// Each has one label, never `kBackground`. A point event has `start == end`. Events with the
  /// same video, subject and label do not overlap.
  std::vector<Clip> events;
  /// Unknown time, without labels: rows labelled `kUnobservedLabel`, and time that has only ignored
  /// labels. A gap with an empty `subject` applies to all subjects.
  std::vector<Clip> gaps;
  /// The rows labelled `kAnnotatedRangeLabel` or `kBackground`, of which only the latter keep their
  /// label: time that is known to have been observed. Those of one video may overlap.
  std::vector<Clip> annotated_ranges;
};

/// Loads annotation files, scan outputs, or directories of either. Unlike `load_dataset`, it keeps
/// all subjects apart (`options.subjects` only filters them), accepts any number of classes, and
/// does not require the videos to exist. If a file names no video, `Clip::path` is that file.
EventSet load_events(std::span<const std::filesystem::path> paths,
                     const DatasetOptions& options = {},
                     Observer& observer = Observer::get_null_observer());

/// Whether `load_dataset` reads `directory` as a directory of annotation files.
bool has_annotation_files(const std::filesystem::path& directory);

/// Whether `path` appears to be an input for `load_dataset`, and not a video or a model.
bool is_dataset_path(const std::filesystem::path& path);

/// The indices of the clips that a set's splits keep for testing: its test clips or, where it has
/// none, its validation clips. Empty for a set without splits.
std::vector<std::size_t> find_held_out_clips(const Dataset& data);

/// Returns the clips that are not held out. Throws if they have fewer than two classes, unless
/// recordings provide a background class.
Dataset training_part(const Dataset& data, Observer& observer = Observer::get_null_observer());

}  // namespace kinema
