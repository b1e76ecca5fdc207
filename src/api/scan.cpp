#include "kinema/scan.h"

#include "core/reorder_buffer.h"
#include "core/threads.h"
#include "jobs/jobs.h"
#include "jobs/scan_checkpoints.h"
#include "scan/block_scan.h"

namespace kinema {
namespace {

ScannedVideo make_scanned_video(const std::filesystem::path& path, JobResult job_result) {
  if (const auto* failure = std::get_if<JobFailure>(&job_result))
    return {.path = path, .error = failure->to_error()};
  auto& scanned = std::get<ScanJobResult>(job_result);
  return {.path = path,
          .duration = scanned.result.duration,
          .events = std::move(scanned.events),
          .gaps = std::move(scanned.gaps),
          .time_steps = std::move(scanned.time_steps),
          .uncertain_segments = std::move(scanned.result.uncertain_segments)};
}

/// `listener` is called only after the worker has finished.
ScanResult scan_on_worker(const ScanJob& job, const JobContext& context, ScanListener& listener) {
  ScannedVideo video;
  run_jobs(
      "Scanning", context, 1, [&](std::size_t) { return job; },
      [&](std::size_t, JobResult result) {
        video = make_scanned_video(job.video.path, std::move(result));
      });
  if (video.error) throw Error(*video.error);
  video.replay(listener);
  return {video.duration, std::move(video.uncertain_segments)};
}

}  // namespace

void ScannedVideo::replay(ScanListener& listener) const {
  auto time_step = time_steps.begin();
  auto event = events.begin();
  const auto report_until = [&](double time) {
    for (; time_step != time_steps.end() && time_step->start < time; ++time_step)
      listener.moment(*time_step);
    for (; event != events.end() && event->start < time; ++event) listener.event(*event);
  };
  for (const Gap& gap : gaps) {
    report_until(gap.start);
    listener.gap(gap);
  }
  report_until(TimeInterval().end);
}

ScanResult scan(const Model& model, const std::filesystem::path& video, ScanListener& listener,
                const ScanOptions& scan_options, const RunOptions& options) {
  return scan_video_input(model, video, listener, scan_options, options);
}

ScanResult scan_video_input(const Model& model, const VideoInput& video, ScanListener& listener,
                            const ScanOptions& scan_options, const RunOptions& caller_options) {
  check_scan_arguments(model.parts(), scan_options);
  const RunOptions options = model.resolve_options(caller_options);
  DescriptorStore store(model.recipe().stages(), options);
  const VideoSource source{video, std::nullopt, resolve_thread_count(options)};
  if (options.workers != nullptr) {
    return scan_on_worker({source, scan_options, /*keep_time_steps=*/true},
                          {model.recipe(), options, store, nullptr, &model}, listener);
  }
  options.observer->begin("Scanning", 1);
  return run_in_thread_arena(
      options, [&] { return scan_video(model.parts(), store, source, listener, scan_options); });
}

void scan_videos(const Model& model, std::span<const VideoInput> videos,
                 const ScanOptions& scan_options, const RunOptions& caller_options,
                 const std::function<void(const ScannedVideo&)>& on_result,
                 const BatchScanOptions& batch_options) {
  const RunOptions options = model.resolve_options(caller_options);
  check_scan_arguments(model.parts(), scan_options);
  DescriptorStore store(model.recipe().stages(), options);
  const JobContext context{model.recipe(), options, store, nullptr, &model};
  const auto make_job = [&](std::size_t index) {
    return ScanJob{{videos[index]}, scan_options, batch_options.keep_time_steps};
  };
  std::optional<ScanCheckpoints> checkpoints;
  if (batch_options.checkpoints) checkpoints.emplace(*batch_options.checkpoints, model, options);

  // An empty entry stands for a checkpoint, which is loaded only when it is reported.
  std::vector<std::optional<Digest>> keys(videos.size());
  std::size_t reported_count = 0;
  ReorderBuffer<std::optional<ScannedVideo>> reorder_buffer([&](const auto& video) {
    const std::size_t index = reported_count++;
    if (video) return on_result(*video);
    std::optional<JobResult> result = checkpoints->load(*keys[index]);
    // Another process may have evicted the checkpoint.
    if (!result)
      result = run_in_thread_arena(options, [&] { return run_job(make_job(index), context); });
    on_result(make_scanned_video(videos[index].path, std::move(*result)));
  });
  std::vector<std::size_t> unscanned_indices;
  for (std::size_t index = 0; index < videos.size(); ++index) {
    if (checkpoints) keys[index] = checkpoints->make_key(make_job(index));
    if (keys[index] && checkpoints->contains(*keys[index])) {
      reorder_buffer.push(index, std::nullopt);
    } else {
      unscanned_indices.push_back(index);
    }
  }
  run_jobs(
      "Scanning", context, unscanned_indices.size(),
      [&](std::size_t job_index) { return make_job(unscanned_indices[job_index]); },
      [&](std::size_t job_index, JobResult result) {
        const std::size_t index = unscanned_indices[job_index];
        if (const auto* scanned = std::get_if<ScanJobResult>(&result); scanned && keys[index])
          checkpoints->store(*keys[index], *scanned);
        reorder_buffer.push(index, make_scanned_video(videos[index].path, std::move(result)));
      });
}

}  // namespace kinema
