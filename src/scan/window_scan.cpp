#include "scan/window_scan.h"

namespace kinema {

WindowScan::WindowScan(const Model::Parts& model, const ScanOptions& scan_options, double origin,
                       double run_start, ScanListener& listener,
                       UncertaintySampler& uncertainty_sampler)
    : model_(model),
      reject_unknown_(scan_options.reject_unknown),
      origin_(origin + run_start),
      uncertainty_sampler_(uncertainty_sampler),
      windows_(make_window_grid(model.recipe.stages()), model.encoder,
               {false, std::nullopt,
                [this](const Window& window) {
                  finder_.update_provisional_segment(window.time_step_index,
                                                     predict_scores(window));
                },
                run_start},
               [this](const Window& window) { process_window(window); }),
      finder_(DecodingModel::from_detector(*model.detector,
                                           make_window_grid(model.recipe.stages()).step_seconds,
                                           scan_options.smoothing),
              model.event_classes, make_window_grid(model.recipe.stages()).step_seconds, origin_,
              listener),
      signature_(model.encoder.size()) {}

StepScores WindowScan::predict_scores(const Window& window) {
  const Detector& detector = *model_.detector;
  if (detector.motion_gate().is_static(window.moving_tube_count))
    return detector.predict_static_scores();
  model_.encoder.finish(window.compute_sums(), signature_);
  return detector.predict_scores(signature_, window.interval.start - last_static_end_,
                                 reject_unknown_);
}

void WindowScan::process_window(const Window& window) {
  if (model_.detector->motion_gate().is_static(window.moving_tube_count))
    last_static_end_ = window.interval.end;
  const StepScores step_scores = predict_scores(window);
  uncertainty_sampler_.add(origin_ + window.interval.start, origin_ + window.interval.end,
                           step_scores.scores);
  finder_.advance(step_scores, origin_ + window.interval.end);
}

void WindowScan::finish(double duration, bool interrupted) {
  windows_.finish(duration);
  finder_.finish(interrupted);
}

}  // namespace kinema
