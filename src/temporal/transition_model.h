#pragma once

#include <span>
#include <vector>

namespace kinema {

/// The scores that a Viterbi path of one chain gets for its changes of state. The last state is
/// background.
struct TransitionModel {
  struct State {
    /// For being the first state. Its negative is the usual cost of starting a segment.
    double initial_score = 0;
    /// For staying in the state, and for leaving it, after 1, 2, ... time steps. The last entry
    /// applies to all longer segments.
    std::vector<double> stay_scores{0};
    std::vector<double> exit_scores{0};
    /// For entering the state from each other state.
    std::vector<double> entry_scores{};
  };
  std::vector<State> states;

  /// A change from class i to j costs `costs[i] + costs[j]`, with `background_cost` for background.
  static TransitionModel from_costs(std::vector<double> costs, double background_cost = 0);

  /// The log-normal distribution of a state's segment lengths, in time steps.
  struct Duration {
    double log_mean;
    double log_deviation;
  };
  /// `probabilities[i][j]` is that of state j following state i. All scores are log probabilities
  /// times `weight`, and each change of state costs `change_cost` times `weight` more.
  static TransitionModel from_distributions(std::span<const Duration> durations,
                                            std::span<const std::span<const float>> probabilities,
                                            double change_cost, double weight);
};

}  // namespace kinema
