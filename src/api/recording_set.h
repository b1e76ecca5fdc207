#pragma once

#include "dataset/recording.h"
#include "jobs/jobs.h"

namespace kinema {

/// The usable clips of a dataset, and their recordings.
struct RecordingSet {
  Dataset data;
  std::vector<Recording> recordings;
  std::vector<SkippedClip> skipped{};

  std::vector<Recording> select(std::span<const std::size_t> clip_indices) const {
    return select_recordings(data, recordings, clip_indices);
  }
  /// For each clip, its recording's `content_key`.
  std::vector<std::string> list_content_keys() const;
};

inline VideoSource make_video_source(const Recording& recording) {
  return {recording.video, recording.content_hash};
}

/// Opens and hashes every video, normally without decoding it. Invalid clips are listed in one
/// Error, or skipped with `skip_bad`.
RecordingSet check_recordings(Dataset data, const JobContext& context);
RecordingSet check_recordings(Dataset data, const Recipe& recipe, const RunOptions& options);

/// Runs a job on each recording, then rejects or skips the clips whose job failed or that exceed
/// the duration returned by `on_result`. Returns the former indices of the remaining clips.
std::vector<std::size_t> filter_recordings(
    std::string_view task, RecordingSet& set, const JobContext& context,
    const std::function<Job(const Recording&)>& make_job,
    const std::function<std::optional<double>(Recording&, JobResult)>& on_result);

}  // namespace kinema
