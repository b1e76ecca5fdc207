#include "jobs/jobs.h"

#include <tbb/parallel_pipeline.h>

#include "core/random.h"
#include "core/threads.h"
#include "jobs/clip_intervals.h"
#include "jobs/remote_jobs.h"
#include "kinema/error.h"
#include "scan/block_scan.h"

namespace kinema {
namespace {

CheckJobResult execute_job(const CheckJob& job, const JobContext& context) {
  RunOptions silent_options = context.options;
  silent_options.observer = &Observer::get_null_observer();  // Decoding warnings are reported once,
                                                             // when the video is read.
  FrameChunkReader chunk_reader(job.video, context.recipe.stages(), silent_options);
  const double header_duration = chunk_reader.get_expected_duration();
  const auto is_beyond_header_duration = [&](ClipInterval interval) {
    return is_beyond_duration(interval, header_duration);
  };
  CheckJobResult check_result{{}, header_duration, false, {}, chunk_reader.get_source_rate()};
  // This decodes a frame, so it is done only where the size matters.
  if (context.options.video.roi || context.recipe.stages().format.area == 0)
    check_result.frame_size = chunk_reader.get_display_size();
  if (header_duration > 0 &&
      (header_duration < 1 || std::ranges::any_of(job.intervals, is_beyond_header_duration))) {
    while (const std::optional<DecodedChunk> chunk = chunk_reader.read_chunk())
      check_result.duration = chunk->run.end;
    check_result.is_decoded = true;
  }
  check_result.content_hash = hash_content(job.video);
  context.options.observer->advance(1, 0);
  return check_result;
}

SamplingJobResult execute_job(const SamplingJob& job, const JobContext& context) {
  const Recipe::Stages& recipe = context.recipe.stages();
  const WindowGrid grid = make_window_grid(recipe);
  std::vector<BottomKSampler> samplers;
  samplers.reserve(job.sample_capacities.size());
  for (const std::size_t capacity : job.sample_capacities) {
    samplers.emplace_back(recipe.features, capacity,
                          hash_with_seed(context.options.seed, job.video.content_hash->low));
  }
  SamplingJobResult sampling_result;
  std::uint64_t block_index = 0;
  MotionSketchBuilder sketch;
  sampling_result.duration =
      context.store.read(job.video, [&](DescriptorBlock block) -> OrderedContinuation {
        return [&, block = std::move(block)] {
          for (const std::size_t interval_index :
               find_overlapping_intervals(job.intervals, block)) {
            samplers[interval_index].add(block, block_index, job.intervals[interval_index]);
          }
          count_tubes(block, grid, sampling_result.tube_counts);
          if (const auto gap = block.run.find_preceding_gap()) sampling_result.gaps.push_back(*gap);
          sketch.add(block.change_map);
          ++block_index;
        };
      });
  for (BottomKSampler& sampler : samplers)
    sampling_result.samples.push_back(std::move(sampler).finish());
  sampling_result.sketch = sketch.finish(sampling_result.duration);
  return sampling_result;
}

EncodeJobResult execute_job(const EncodeJob& job, const JobContext& context) {
  const SignatureEncoder& encoder = context.encoding->encoder;
  const std::size_t interval_count = job.intervals.size();
  EncodeJobResult encode_result{
      0, Matrix(interval_count * (job.include_mirrored ? 2 : 1), encoder.size()),
      std::vector<std::size_t>(interval_count),
      Matrix(job.windows[0].size() + job.windows[1].size(), encoder.size())};
  std::vector<ClipAccumulator> clips;
  std::vector<SlidingWindows> sliding_windows;
  for (const bool mirrored : {false, true}) {
    const auto on_interval = [&, first_row = mirrored ? interval_count : 0](
                                 std::size_t index, const EncoderSums& sums) {
      encode_result.moving_tube_counts[index] = sums.moving_tube_count;
      encoder.finish(sums, encode_result.interval_signatures.row(first_row + index));
    };
    if (!mirrored || job.include_mirrored)
      clips.emplace_back(encoder, job.intervals, mirrored, on_interval);
    const std::vector<TimeStepIndex>& requested_steps = job.windows[mirrored ? 1 : 0];
    if (requested_steps.empty()) continue;
    const auto on_window = [&, first_row =
                                   mirrored ? job.windows[0].size() : 0](const Window& window) {
      const std::size_t position =
          std::ranges::lower_bound(requested_steps, window.time_step_index) -
          requested_steps.begin();
      encoder.finish(window.compute_sums(),
                     encode_result.window_signatures.row(first_row + position));
    };
    sliding_windows.emplace_back(make_window_grid(context.recipe.stages()), encoder,
                                 SlidingWindows::Options{mirrored, requested_steps}, on_window);
  }
  encode_result.duration = context.store.read(job.video, [&](const FeatureBlock& block) {
    std::vector<OrderedContinuation> continuations;
    continuations.reserve(clips.size() + sliding_windows.size());
    for (ClipAccumulator& accumulator : clips) continuations.push_back(accumulator.add(block));
    for (SlidingWindows& windows : sliding_windows) continuations.push_back(windows.add(block));
    return [continuations = std::move(continuations)] {
      for (const OrderedContinuation& continuation : continuations) continuation();
    };
  });
  for (ClipAccumulator& accumulator : clips) accumulator.finish();
  for (SlidingWindows& windows : sliding_windows) windows.finish(encode_result.duration);
  return encode_result;
}

ClipSamplingJobResult execute_job(const ClipSamplingJob& job, const JobContext& context) {
  return {read_sample_clips(context.recipe.stages(), job.video, job.intervals, context.options)};
}

PartialTable execute_job(const TableJob& job, const JobContext& context) {
  return read_table_slices(*context.table_encoder, job.video, job.intervals, context.store.cache(),
                           context.options, context.prefetched_encoders);
}

ScanJobResult execute_job(const ScanJob& job, const JobContext& context) {
  struct Recorder : ScanListener {
    void event(const Event& event) override {
      if (event.status == Event::Status::kFinal) scan_result.events.push_back(event);
    }
    void moment(const Moment& moment) override {
      if (keep_time_steps) scan_result.time_steps.push_back(moment);
    }
    void gap(const Gap& gap) override { scan_result.gaps.push_back(gap); }
    bool keep_time_steps = false;
    ScanJobResult scan_result;
  } recorder;
  recorder.keep_time_steps = job.keep_time_steps;
  recorder.scan_result.result =
      scan_video(context.model->parts(), context.store, job.video, recorder, job.scan_options);
  return std::move(recorder.scan_result);
}

}  // namespace

JobResult run_job(const Job& job, const JobContext& context) {
  try {
    return std::visit(
        [&](const auto& typed_job) -> JobResult { return execute_job(typed_job, context); }, job);
  } catch (const Error& error) {
    return JobFailure{error.code(), error.what(), error.parameter()};
  }
}

void run_jobs(std::string_view task, const JobContext& context, std::size_t job_count,
              const std::function<Job(std::size_t)>& make_job,
              const std::function<void(std::size_t, JobResult)>& on_result) {
  context.options.observer->begin(task, job_count);
  if (context.options.workers != nullptr)
    return run_jobs_remotely(context, job_count, make_job, on_result);

  // Jobs begin in order, so that results can be reported in order without much waiting.
  std::size_t started_count = 0;
  const auto get_next_index = [&](tbb::flow_control& control) {
    if (started_count == job_count) control.stop();
    return started_count++;
  };
  // A thread that waits inside one job must not begin another, or many would be open at once.
  const auto run_indexed_job = [&](std::size_t index) {
    tbb::this_task_arena::isolate([&] { on_result(index, run_job(make_job(index), context)); });
  };
  run_in_thread_arena(context.options, [&] {
    tbb::parallel_pipeline(
        tbb::this_task_arena::max_concurrency(),
        tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, get_next_index) &
            tbb::make_filter<std::size_t, void>(tbb::filter_mode::parallel, run_indexed_job));
  });
}

}  // namespace kinema
