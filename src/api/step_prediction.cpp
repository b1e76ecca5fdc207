#include "api/step_prediction.h"

#include <algorithm>

#include "dataset/intervals.h"
#include "jobs/clip_intervals.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

std::vector<float> average_step_scores(std::span<const Moment> steps, ClipInterval interval,
                                       std::size_t class_count) {
  const std::span<const Moment> inside(
      std::ranges::upper_bound(steps, interval.start, {}, &Moment::end),
      std::ranges::lower_bound(steps, interval.end, {}, &Moment::start));
  std::vector<float> mean_scores(class_count);
  for (const Moment& step : inside)
    simd::add_scaled(1.0F / inside.size(), step.scores, mean_scores);
  return mean_scores;
}

}  // namespace

void predict_from_scans(const Model& model, std::span<const Recording> recordings,
                        const JobContext& context,
                        const std::function<void(std::size_t, PredictionResult)>& on_result) {
  JobContext scan_context = context;
  scan_context.model = &model;
  const auto make_job = [&](std::size_t index) {
    for (const Segment& segment : recordings[index].segments) {
      check_clip_vector(segment, 0);
      compute_clip_interval(segment, context.recipe.stages());  // Throws for an invalid interval.
    }
    return ScanJob{make_video_source(recordings[index]), {}, /*keep_time_steps=*/true};
  };
  run_jobs("Labelling", scan_context, recordings.size(), make_job,
           [&](std::size_t index, const JobResult& job_result) {
             const auto* scanned = std::get_if<ScanJobResult>(&job_result);
             for (const Segment& segment : recordings[index].segments) {
               PredictionResult result{segment.path, std::nullopt,
                                       scanned != nullptr
                                           ? validate_interval(segment, scanned->result.duration)
                                           : std::get<JobFailure>(job_result).to_error()};
               if (!result.error) {
                 result.prediction = model.parts().predict_from_step_scores(average_step_scores(
                     scanned->time_steps, segment.interval.value_or(kFullVideoInterval),
                     model.behaviours().size()));
               }
               on_result(segment.position, std::move(result));
             }
           });
}

}  // namespace kinema
