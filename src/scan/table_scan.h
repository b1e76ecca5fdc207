#pragma once

#include "kinema/scan.h"
#include "model/model_parts.h"
#include "temporal/context_scorer.h"
#include "temporal/event_finder.h"
#include "temporal/uncertainty_sampler.h"

namespace kinema {

/// Detects the events in the feature table of one run of frames with the model's ContextModel.
class TableScan {
 public:
  /// `origin` is the reported time of the run's start. The references must outlive the scan.
  TableScan(const Model::Parts& model, const ScanOptions& scan_options, double origin,
            ScanListener& listener, UncertaintySampler& uncertainty_sampler);

  void add_rows(PackedRowsView rows);
  /// `duration` is the run's.
  void finish(double duration, bool interrupted);

 private:
  void process_step(TimeStepIndex index, const StepScores& scores);
  void process_preliminary_step(TimeStepIndex index, StepScores scores);

  const Model::Parts& model_;
  double origin_;
  UncertaintySampler& uncertainty_sampler_;
  ContextScorer scorer_;
  EventFinder finder_;
  TimeStepIndex row_count_ = 0;
  std::optional<double> duration_;
};

}  // namespace kinema
