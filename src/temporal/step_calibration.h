#pragma once

#include <span>
#include <vector>

#include "kinema/matrix.h"
#include "temporal/label_chains.h"

namespace kinema {

/// The logit of a state that cannot occur.
inline constexpr float kImpossibleLogit = -1e4F;

/// Replaces the logits of one chain by their softmax.
void apply_softmax(std::span<float> values);

/// Time steps, as scored by models that were not fitted on them.
struct HeldOutSteps {
  /// For each step and term, what the term adds to the regression output of each state.
  Matrix contributions;
  /// For each step and chain, the true state.
  std::vector<int> states{};
  /// For each step, the number of independent observations that it stands for.
  std::vector<float> weights{};
};

/// logit[state] = slopes[state] * (the sum over terms of term_weights[term] * contribution) +
/// biases[state].
struct StepCalibration {
  /// From 0 to 1. The first is 1.
  std::vector<float> term_weights;
  std::vector<float> slopes;
  std::vector<float> biases;

  /// Maximises the likelihood of `held_out`, under priors that treat all states alike, and that
  /// keep more of the later terms the more segments there are. A state with no step in
  /// `step_counts` gets kImpossibleLogit.
  static StepCalibration fit(const HeldOutSteps& held_out, LabelChains chains,
                             std::span<const double> step_counts, std::size_t segment_count);

  /// `outputs` receives the weighted sums of one row of HeldOutSteps::contributions.
  void compute_logits(std::span<const float> contributions, std::span<float> outputs,
                      std::span<float> logits) const;
};

}  // namespace kinema
