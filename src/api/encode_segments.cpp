#include "api/encode_segments.h"

#include "core/threads.h"
#include "jobs/clip_intervals.h"

namespace kinema {
namespace {

EncodeJob make_encode_job(const Recording& recording, const Encoding& encoding) {
  EncodeJob job{make_video_source(recording), {}};
  for (const Segment& segment : recording.segments)
    job.intervals.push_back(compute_clip_interval(segment, encoding.recipe.stages()));
  return job;
}

}  // namespace

void encode_clips(std::string_view task, const Encoding& encoding, std::span<const Clip> clips,
                  const RunOptions& options,
                  const std::function<void(std::size_t, EncodedClip)>& on_clip) {
  for (const Clip& clip : clips) check_clip_vector(clip, encoding.vector_size());
  const std::vector<Recording> recordings = make_recordings(clips);
  const auto make_job = [&](std::size_t index) {
    EncodeJob job = make_encode_job(recordings[index], encoding);
    if (recordings.size() == 1) job.video.decoder_threads = resolve_thread_count(options);
    return job;
  };
  const auto on_result = [&](std::size_t index, const JobResult& result) {
    for (std::size_t row = 0; const Segment& segment : recordings[index].segments) {
      if (const auto* encoded = std::get_if<EncodeJobResult>(&result)) {
        on_clip(segment.position,
                {encoding.build_signature(encoded->interval_signatures.row(row), segment),
                 encoded->moving_tube_counts[row], validate_interval(segment, encoded->duration)});
      } else {
        on_clip(segment.position, {{}, 0, std::get<JobFailure>(result).to_error()});
      }
      ++row;
    }
  };
  DescriptorStore store(encoding.recipe.stages(), options);
  run_jobs(task, {encoding.recipe, options, store, &encoding}, recordings.size(), make_job,
           on_result);
}

SegmentSignatures encode_segments(std::span<const Recording> recordings, const Encoding& encoding,
                                  const JobContext& context, bool include_mirrored,
                                  DetectorTrainer* windows) {
  std::size_t segment_count = 0;
  for (const Recording& recording : recordings) {
    for (const Segment& segment : recording.segments)
      check_clip_vector(segment, encoding.vector_size());
    segment_count += recording.segments.size();
  }
  SegmentSignatures signatures{{segment_count * (include_mirrored ? 2 : 1), encoding.size()},
                               std::vector<std::size_t>(segment_count)};
  const auto make_job = [&](std::size_t index) {
    EncodeJob job = make_encode_job(recordings[index], encoding);
    job.include_mirrored = include_mirrored;
    if (windows != nullptr) job.windows = windows->list_requested_windows(index);
    return job;
  };
  const auto on_result = [&](std::size_t index, JobResult result) {
    const auto encoded = unwrap_job_result<EncodeJobResult>(std::move(result));
    const std::vector<Segment>& segments = recordings[index].segments;
    for (std::size_t row = 0; row < encoded.interval_signatures.rows(); ++row) {
      const Segment& segment = segments[row % segments.size()];
      signatures.moving_tube_counts[segment.position] =
          encoded.moving_tube_counts[row % segments.size()];
      signatures.rows.set_row(
          row / segments.size() * segment_count + segment.position,
          encoding.build_signature(encoded.interval_signatures.row(row), segment));
    }
    if (windows != nullptr) windows->store_signatures(index, encoded.window_signatures);
  };
  run_jobs("Encoding clips", {context.recipe, context.options, context.store, &encoding},
           recordings.size(), make_job, on_result);
  return signatures;
}

}  // namespace kinema
