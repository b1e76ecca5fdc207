#pragma once

#include "extraction/sliding_windows.h"
#include "kinema/scan.h"
#include "model/model_parts.h"
#include "temporal/event_finder.h"
#include "temporal/uncertainty_sampler.h"

namespace kinema {

/// Detects the events in one run of frames with the model's window detector.
class WindowScan {
 public:
  /// The run starts at block time `run_start`. `origin` is added to reported times. The references
  /// must outlive the scan.
  WindowScan(const Model::Parts& model, const ScanOptions& scan_options, double origin,
             double run_start, ScanListener& listener, UncertaintySampler& uncertainty_sampler);

  /// A BlockProcessor.
  OrderedContinuation add(const FeatureBlock& block) { return windows_.add(block); }
  /// `duration` is the run's.
  void finish(double duration, bool interrupted);

 private:
  StepScores predict_scores(const Window& window);
  void process_window(const Window& window);

  const Model::Parts& model_;
  bool reject_unknown_;
  /// The reported time of the run's start.
  double origin_;
  UncertaintySampler& uncertainty_sampler_;
  SlidingWindows windows_;
  EventFinder finder_;
  std::vector<float> signature_;
  /// The end time of the latest static time step.
  double last_static_end_ = 0;
};

}  // namespace kinema
