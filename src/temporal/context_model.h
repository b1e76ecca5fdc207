#pragma once

#include <vector>

#include "temporal/context_features.h"
#include "temporal/label_chains.h"
#include "temporal/step_scores.h"
#include "temporal/transition_model.h"

namespace kinema {

/// The columns of ContextModel's state parameters, which have a row per state.
enum StateParameter {
  /// The fraction of the annotated time steps with this state.
  kStatePrior,
  /// 1 if the state may occur where nothing moves.
  kAllowsStatic,
  /// A logit that few held-out steps of the state fall below.
  kRejectionLogit,
  kLogDurationMean,
  kLogDurationDeviation,
  kStateParameterCount
};

/// Why a time step's class scores may be overridden.
enum class StepGate { kOpen, kStatic, kBlank };

/// The temporal model of annotated recordings. It is linear in a step's ContextFeatures, and scores
/// each state, its start and its end.
class ContextModel {
 public:
  /// The rows of `weights` give the logits of all states, then their start scores, then their end
  /// scores. `transitions` has a row per state, and a column per next state of its chain. If
  /// classes may overlap, `exclusions` has 1 for each pair that never did, and is otherwise empty.
  ContextModel(LabelChains chains, ContextFeatures features, Matrix weights,
               Matrix state_parameters, Matrix transitions, Matrix exclusions);
  static ContextModel load(LabelChains chains, const TableLayout& layout, NamedArrays arrays);
  NamedArrays save() const;

  LabelChains chains() const { return chains_; }
  const ContextFeatures& features() const { return features_; }
  /// One per chain. `smoothing` multiplies all their scores.
  std::vector<TransitionModel> make_transition_models(double smoothing) const;

  /// Returns a row for `interpret_outputs` for each row of ContextFeatures inputs.
  Matrix compute_outputs(MatrixView inputs) const { return transform_.apply(inputs); }
  /// `smoothing` multiplies the start and end scores, which offset the transition scores.
  StepScores interpret_outputs(std::span<const float> outputs, StepGate gate, bool reject_unknown,
                               double smoothing) const;

 private:
  /// Returns the log odds of a more likely class that excludes `label`, or 0 if there is none.
  float find_rival_log_odds(std::span<const float> outputs, std::size_t label) const;

  LabelChains chains_;
  ContextFeatures features_;
  Matrix weights_;
  simd::AffineTransform transform_;
  Matrix state_parameters_;
  Matrix transitions_;
  Matrix exclusions_;
};

/// The gate of the step at `index`, from the statuses of the steps around it.
StepGate find_step_gate(const std::deque<StepStatus>& statuses, std::ptrdiff_t index);

}  // namespace kinema
