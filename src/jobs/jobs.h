#pragma once

// All video processing is one of these jobs. Each needs one video and the JobContext, so it can run
// on any thread or machine. Results are small: at most a sample of descriptors.

#include <array>
#include <functional>
#include <variant>

#include "extraction/descriptor_sample.h"
#include "extraction/descriptor_store.h"
#include "extraction/sliding_windows.h"
#include "extraction/table_store.h"
#include "kinema/error.h"
#include "kinema/scan.h"
#include "model/model_parts.h"

namespace kinema {

/// Validates and hashes a video, normally without decoding it, so that errors are reported early.
struct CheckJob {
  VideoSource video;
  std::vector<ClipInterval> intervals;
};
struct CheckJobResult {
  Digest content_hash;
  /// From the header, or 0, unless it had to be verified by decoding.
  double duration = 0;
  bool is_decoded = false;
  Size frame_size{};
  double frame_rate = 0;
};

/// Samples the descriptors of each interval, and counts the moving tubes per time step.
struct SamplingJob {
  VideoSource video;
  std::vector<TimeInterval> intervals;
  /// The maximum sample size of each interval.
  std::vector<std::size_t> sample_capacities;
};
struct SamplingJobResult {
  double duration = 0;
  /// The number of moving tubes in each time step.
  std::vector<std::uint32_t> tube_counts;
  std::vector<DescriptorSample> samples;
  std::vector<Gap> gaps;
  MotionSketch sketch;
};

/// The sorted time steps whose windows are requested: unmirrored, then mirrored.
using RequestedWindows = std::array<std::vector<TimeStepIndex>, 2>;

/// Computes the signature of each interval and window. Needs `JobContext::encoding`.
struct EncodeJob {
  VideoSource video;
  std::vector<TimeInterval> intervals;
  bool include_mirrored = false;
  RequestedWindows windows{};
};
struct EncodeJobResult {
  double duration = 0;
  /// A row for each interval, then a row for each interval's mirror image.
  Matrix interval_signatures;
  /// One per interval.
  std::vector<std::size_t> moving_tube_counts;
  /// In the order of `EncodeJob::windows`.
  Matrix window_signatures;
};

/// Needs the context's model.
struct ScanJob {
  VideoSource video;
  ScanOptions scan_options;
  bool keep_time_steps = false;
};
struct ScanJobResult {
  ScanResult result;
  /// Final ones only.
  std::vector<Event> events;
  std::vector<Moment> time_steps;
  std::vector<Gap> gaps;
};

/// Decodes short intervals, on which feature sources are fitted.
struct ClipSamplingJob {
  VideoSource video;
  std::vector<TimeInterval> intervals;
};
struct ClipSamplingJobResult {
  std::vector<SampleClip> clips;
};

/// Gives a PartialTable. Needs `JobContext::table_encoder`.
struct TableJob {
  VideoSource video;
  std::vector<TimeInterval> intervals;
};

/// The result of a job whose video cannot be used.
struct JobFailure {
  ErrorCode code = ErrorCode::kInvalidVideo;
  std::string reason;
  std::string parameter;

  Error to_error() const { return {code, reason, parameter}; }
};

using Job = std::variant<CheckJob, SamplingJob, EncodeJob, ScanJob, ClipSamplingJob, TableJob>;
using JobResult = std::variant<JobFailure, CheckJobResult, SamplingJobResult, EncodeJobResult,
                               ScanJobResult, ClipSamplingJobResult, PartialTable>;

/// Throws for a JobFailure.
template <class Result>
Result unwrap_job_result(JobResult result) {
  if (const auto* failure = std::get_if<JobFailure>(&result)) throw failure->to_error();
  return std::get<Result>(std::move(result));
}

/// What the jobs of one task share.
struct JobContext {
  const Recipe& recipe;
  const RunOptions& options;
  DescriptorStore& store;
  const Encoding* encoding = nullptr;
  const Model* model = nullptr;
  const TableEncoder* table_encoder = nullptr;
  /// Not sent to remote workers, which need not get the same video again.
  PrefetchedEncoders prefetched_encoders{};
};

JobResult run_job(const Job& job, const JobContext& context);

/// Runs `make_job(index)` for each index below `job_count`, locally or on `options.workers`. Calls
/// `on_result(index, result)` as each completes, from any thread, possibly concurrently.
void run_jobs(std::string_view task, const JobContext& context, std::size_t job_count,
              const std::function<Job(std::size_t)>& make_job,
              const std::function<void(std::size_t, JobResult)>& on_result);

}  // namespace kinema
