#include "temporal/transition_model.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kinema {

TransitionModel TransitionModel::from_costs(std::vector<double> costs, double background_cost) {
  costs.push_back(background_cost);
  TransitionModel model;
  for (const double cost : costs)
    model.states.push_back({-cost, {0}, {-cost}, std::vector(costs.size(), -cost)});
  model.states.back().initial_score = 0;
  return model;
}

TransitionModel TransitionModel::from_distributions(
    std::span<const Duration> durations, std::span<const std::span<const float>> probabilities,
    double change_cost, double weight) {
  constexpr int kMaxModelledSteps = 400;
  TransitionModel model;
  for (std::size_t index = 0; index < durations.size(); ++index) {
    const Duration duration = durations[index];
    const auto compute_survival = [&](int step_count) {
      const double deviations =
          (std::log(step_count + 0.5) - duration.log_mean) / duration.log_deviation;
      return std::erfc(deviations / std::numbers::sqrt2) / 2 + 1e-12;
    };
    // A floor on the hazard keeps an unusually short segment possible.
    const double min_hazard = 0.02 * std::exp(-std::clamp(duration.log_mean, 0.0, 20.0));
    State state{-change_cost * weight, {}, {}};
    for (int step_count = 1; step_count <= kMaxModelledSteps; ++step_count) {
      const double hazard = std::clamp(
          1 - compute_survival(step_count) / compute_survival(step_count - 1), min_hazard, 0.5);
      state.stay_scores.push_back(weight * std::log1p(-hazard));
      state.exit_scores.push_back(weight * std::log(hazard));
    }
    for (const std::span<const float> from : probabilities)
      state.entry_scores.push_back(weight * (std::log(std::max(from[index], 1e-9F)) - change_cost));
    model.states.push_back(std::move(state));
  }
  return model;
}

}  // namespace kinema
