#pragma once

// The common representation of all label files, and its conversion to clips.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/error_list.h"
#include "kinema/dataset.h"

namespace kinema {

/// The name that BORIS and `DatasetOptions::subjects` use for an annotation without a subject.
inline constexpr std::string_view kNoSubject = "No focal subject";

struct Annotation {
  /// Has exactly one label. For a point event, `interval->start == interval->end`.
  Clip clip;
  /// Identifies the annotation session, such as a BORIS observation. Empty for a manifest.
  std::string session{};
  /// Names the observation or rater within `clip.source_file`. Empty if the file has only one.
  std::string rater{};
  /// The file is a corrected scan, so it has every event however few there are.
  bool is_exhaustive = false;

  /// Identifies who made the annotation, in a form that suits messages.
  std::string describe_source() const {
    return clip.source_file.string() + (rater.empty() ? "" : " (" + rater + ")");
  }
};

/// A path by which an annotation file refers to a video.
struct MediaLink {
  std::string declared_path;
  std::filesystem::path file;
  /// The video is at `declared_path`, and was not found by its trailing components.
  bool is_exact = false;
};

/// State shared by the readers of one dataset.
struct DatasetReadContext {
  const DatasetOptions& options;
  ErrorList& errors;
  Observer& observer;
  /// The first link to each video.
  std::map<std::filesystem::path, MediaLink>& media_links;
  /// Events are read for analysis, which needs no video.
  bool is_analysis = false;
};

/// Maps and validates the labels, selects subjects, expands point events to their window,
/// reconciles raters, and merges annotations with the same video and interval into one clip.
std::vector<Clip> convert_annotations_to_clips(std::vector<Annotation> annotations,
                                               const DatasetReadContext& context);

/// The counterpart for analysis, which keeps subjects, labels and point events apart.
EventSet convert_annotations_to_events(std::vector<Annotation> annotations,
                                       const DatasetReadContext& context);

}  // namespace kinema
