#pragma once

#include <functional>
#include <set>

#include "kinema/error.h"
#include "kinema/run_options.h"
#include "study/detectors/scores.h"

namespace kinema::detectors {

struct StudyVideo {
  std::filesystem::path path;
  std::string name;
  std::optional<double> image_rate{};
  /// The union of the labels of its clips.
  std::set<std::string> labels{};
  VideoInfo info{};
};

/// A readable video does not meet a study's requirements. It is skipped, and the study continues.
struct UnsuitableVideoError : Error {
  using Error::Error;
};

/// The distinct videos of `data`.
std::vector<StudyVideo> list_unique_videos(const Dataset& data);

/// The videos that a study runs on. Unreadable ones are listed in one Error, or skipped if
/// `skip_bad` is set. Every skipped video is recorded in `findings`.
class StudyVideoSet {
 public:
  /// Decodes each video, so that errors are reported before detection starts.
  StudyVideoSet(std::vector<StudyVideo> input_videos, RunOptions options, Findings& findings);
  StudyVideoSet(const Dataset& data, const RunOptions& options, Findings& findings);

  const std::vector<StudyVideo>& videos() const { return videos_; }
  /// Calls `score_video` in parallel, with a silent observer so that decoding warnings are not
  /// repeated.
  ScoreAccumulator compute_scores(
      std::string_view task,
      const std::function<ScoreAccumulator(const StudyVideo&, const RunOptions&)>& score_video);

 private:
  void filter_videos(std::string_view task, const std::function<void(std::size_t)>& process_video);

  std::vector<StudyVideo> videos_;
  RunOptions options_;
  Findings& findings_;
};

/// A sentence that states how many videos of `data` were used.
std::string describe_dataset_usage(const Dataset& data, const StudyVideoSet& video_set);

}  // namespace kinema::detectors
