#pragma once

#include <deque>
#include <functional>

#include "temporal/context_model.h"

namespace kinema {

/// Applies a ContextModel to the rows of one run of frames, as they arrive, in constant memory. The
/// results do not depend on how the rows are divided into calls.
class ContextScorer {
 public:
  using StepCallback = std::function<void(TimeStepIndex, const StepScores&)>;
  struct Options {
    bool reject_unknown = false;
    double smoothing = 1;
    /// Receives the scores of every few steps as soon as they arrive, without their later context.
    StepCallback on_preliminary_step = nullptr;
  };

  /// `on_step` receives each step in order, kMaxContextRadius steps after it arrives. `model` must
  /// outlive the scorer.
  ContextScorer(const ContextModel& model, Options options, StepCallback on_step);

  void add_rows(PackedRowsView rows);
  /// Scores the remaining steps.
  void finish();

 private:
  struct PendingStep {
    TimeStepIndex index;
    StepGate gate;
    bool is_preliminary;
  };

  void queue_step(TimeStepIndex index, bool is_preliminary);
  void score_pending_steps();

  const ContextModel& model_;
  Options options_;
  StepCallback on_step_;
  PrefixSums components_;
  /// Those of the latest steps.
  std::deque<StepStatus> statuses_;
  TimeStepIndex next_index_ = 0;
  std::vector<PendingStep> pending_steps_;
  Matrix pending_inputs_;
};

}  // namespace kinema
