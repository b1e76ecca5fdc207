#include "scan/table_scan.h"

#include <algorithm>

namespace kinema {
namespace {

/// In emission scores: a class is announced once it is about five times as likely as any other.
constexpr double kProvisionalThreshold = 0.8;

}  // namespace

TableScan::TableScan(const Model::Parts& model, const ScanOptions& scan_options, double origin,
                     ScanListener& listener, UncertaintySampler& uncertainty_sampler)
    : model_(model),
      origin_(origin),
      uncertainty_sampler_(uncertainty_sampler),
      scorer_(
          *model.context_model,
          {scan_options.reject_unknown, scan_options.smoothing,
           [this](TimeStepIndex index, const StepScores& scores) {
             process_preliminary_step(index, scores);
           }},
          [this](TimeStepIndex index, const StepScores& scores) { process_step(index, scores); }),
      finder_({model.context_model->make_transition_models(scan_options.smoothing),
               kProvisionalThreshold},
              model.event_classes, model.table_encoder->grid().step_seconds, origin, listener) {}

void TableScan::add_rows(PackedRowsView rows) {
  row_count_ += static_cast<TimeStepIndex>(model_.table_encoder->layout().count_rows(rows));
  scorer_.add_rows(rows);
}

void TableScan::finish(double duration, bool interrupted) {
  duration_ = duration;
  scorer_.finish();
  finder_.finish(interrupted);
}

void TableScan::process_step(TimeStepIndex index, const StepScores& scores) {
  const WindowGrid& grid = model_.table_encoder->grid();
  const double end =
      origin_ +
      (duration_ && index + 1 == row_count_ ? *duration_ : grid.get_start_time(index + 1));
  uncertainty_sampler_.add(origin_ + grid.get_start_time(index), end, scores.scores);
  finder_.advance(scores, end);
}

/// EventFinder expects each class's margin over the best other state of its chain.
void TableScan::process_preliminary_step(TimeStepIndex index, StepScores scores) {
  const std::size_t class_count = model_.context_model->chains().count_chain_classes();
  for (std::size_t chain = 0; chain < scores.background_scores.size(); ++chain) {
    const std::span<float> emissions =
        std::span(scores.emission_scores).subspan(chain * class_count, class_count);
    const float* top = &*std::ranges::max_element(emissions);
    float runner_up = scores.background_scores[chain];
    for (const float& emission : emissions)
      runner_up = &emission == top ? runner_up : std::max(runner_up, emission);
    for (float& emission : emissions) emission -= runner_up;
  }
  finder_.update_provisional_segment(index, scores);
}

}  // namespace kinema
