#include "api/recording_set.h"

#include "api/split_checks.h"
#include "core/throw_error.h"
#include "jobs/clip_intervals.h"
#include "kinema/batch_error.h"

namespace kinema {
namespace {

/// `clip_errors` has an entry for each clip, which is set if the clip is invalid.
std::vector<std::size_t> remove_invalid_clips(RecordingSet& set,
                                              std::span<const std::optional<Error>> clip_errors,
                                              const RunOptions& options) {
  std::vector<std::size_t> valid_indices;
  for (std::size_t clip = 0; clip < clip_errors.size(); ++clip) {
    if (const std::optional<Error>& error = clip_errors[clip]) {
      set.skipped.push_back({set.data.clips[clip].name, error->what()});
    } else {
      valid_indices.push_back(clip);
    }
  }
  const std::vector<Error> errors = list_distinct_errors(clip_errors);
  if (errors.empty()) return valid_indices;
  constexpr ErrorCode kCode = ErrorCode::kInvalidVideo;
  if (valid_indices.empty()) throw BatchError(kCode, "no clip can be used", errors);
  if (!options.skip_bad) throw BatchError(kCode, "some clips cannot be used", errors, "skip_bad");
  options.observer->warn(
      BatchError(kCode, "these clips cannot be used, and are left out", errors).what());
  set.recordings = set.select(valid_indices);
  set.data = set.data.select_subset(valid_indices);
  for (Recording& recording : set.recordings) {
    for (Segment& segment : recording.segments) segment.clip_index = segment.position;
  }
  return valid_indices;
}

}  // namespace

std::vector<std::string> RecordingSet::list_content_keys() const {
  std::vector<std::string> keys(data.clips.size());
  for (const Recording& recording : recordings) {
    for (const Segment& segment : recording.segments)
      keys[segment.clip_index] = recording.content_key;
  }
  return keys;
}

std::vector<std::size_t> filter_recordings(
    std::string_view task, RecordingSet& set, const JobContext& context,
    const std::function<Job(const Recording&)>& make_job,
    const std::function<std::optional<double>(Recording&, JobResult)>& on_result) {
  std::vector<std::optional<Error>> errors(set.data.clips.size());
  run_jobs(
      task, context, set.recordings.size(),
      [&](std::size_t index) { return make_job(set.recordings[index]); },
      [&](std::size_t index, JobResult result) {
        Recording& recording = set.recordings[index];
        if (const auto* failure = std::get_if<JobFailure>(&result)) {
          for (const Segment& segment : recording.segments)
            errors[segment.clip_index] = failure->to_error();
        } else if (const std::optional<double> duration = on_result(recording, std::move(result))) {
          for (const Segment& segment : recording.segments)
            errors[segment.clip_index] = validate_interval(segment, *duration);
        }
      });
  return remove_invalid_clips(set, errors, context.options);
}

RecordingSet check_recordings(Dataset data, const JobContext& context) {
  if (data.clips.empty()) throw_error(ErrorCode::kInvalidDataset, "the dataset has no clips");
  const Recipe::Stages& recipe = context.recipe.stages();
  const std::size_t vector_size = data.clips.front().vector.size();
  if (vector_size > 0 && recipe.encoder.method->is_histogram()) {
    throw_error(ErrorCode::kInvalidRecipe,
                "vectors from another model (Clip.vector) cannot be combined with the histogram "
                "encoder of the recipe {}",
                recipe.name);
  }
  for (const Clip& clip : data.clips) {
    check_clip_vector(clip, vector_size);
    compute_clip_interval(clip, recipe);  // Throws for an invalid interval.
  }
  std::vector<Recording> recordings = make_recordings(data);
  RecordingSet set{std::move(data), std::move(recordings)};
  const auto make_job = [](const Recording& recording) {
    CheckJob job{make_video_source(recording), {}};
    for (const Segment& segment : recording.segments) {
      if (segment.interval) job.intervals.push_back(*segment.interval);
    }
    return job;
  };
  filter_recordings("Checking videos", set, context, make_job,
                    [](Recording& recording, const JobResult& result) {
                      const auto& checked = std::get<CheckJobResult>(result);
                      recording.content_hash = checked.content_hash;
                      recording.content_key = checked.content_hash.to_hex();
                      recording.duration = checked.duration;
                      recording.frame_size = checked.frame_size;
                      recording.frame_rate = checked.frame_rate;
                      return checked.is_decoded ? std::optional(checked.duration) : std::nullopt;
                    });
  warn_conflicting_duplicates(list_split_members(set.recordings, recipe),
                              *context.options.observer);
  return set;
}

RecordingSet check_recordings(Dataset data, const Recipe& recipe, const RunOptions& options) {
  DescriptorStore store(recipe.stages(), options);
  return check_recordings(std::move(data), {recipe, options, store});
}

}  // namespace kinema
