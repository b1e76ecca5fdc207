#include "temporal/training_steps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace kinema {
namespace {

/// The annotated steps that have one combination of states.
struct LabelSet {
  std::size_t step_count = 0;
  std::array<std::size_t, kValidationFoldCount> fold_step_counts{};
  std::size_t visited_count = 0;
};

/// Calls `on_step(slice, step, states)` for each annotated step.
template <class StepCallback>
void for_each_annotated_step(std::span<const StepLabels> labels, StepCallback on_step) {
  std::vector<int> states;
  for (std::size_t slice = 0; slice < labels.size(); ++slice) {
    for (std::size_t step = 0; step < labels[slice].groups.size(); ++step) {
      states.clear();
      for (const std::vector<int>& chain_states : labels[slice].states)
        states.push_back(chain_states[step]);
      if (states.front() != kUnknownState) on_step(slice, step, states);
    }
  }
}

}  // namespace

std::vector<TrainingStep> select_training_steps(std::span<const StepLabels> labels) {
  constexpr std::size_t kMaxRareStepCount = 300;
  constexpr double kBalanceExponent = 0.8;
  std::map<std::vector<int>, LabelSet> label_sets;
  for_each_annotated_step(
      labels, [&](std::size_t slice, std::size_t step, const std::vector<int>& states) {
        LabelSet& set = label_sets[states];
        ++set.step_count;
        ++set.fold_step_counts[labels[slice].groups[step] % kValidationFoldCount];
      });
  double total_count = 0;
  double total_weight = 0;
  for (const auto& [states, set] : label_sets) {
    total_count += static_cast<double>(set.step_count);
    total_weight += std::pow(set.step_count, 1 - kBalanceExponent);
  }

  std::vector<TrainingStep> steps;
  for_each_annotated_step(labels, [&](std::size_t slice, std::size_t step,
                                      const std::vector<int>& states) {
    LabelSet& set = label_sets[states];
    const std::size_t rank = set.visited_count++;
    const std::size_t stride = set.step_count > kMaxRareStepCount ? kTrainingStride : 1;
    if (rank % stride != 0) return;
    const bool is_in_one_fold = std::ranges::max(set.fold_step_counts) == set.step_count;
    const std::size_t fold = is_in_one_fold ? rank * kValidationFoldCount / set.step_count
                                            : labels[slice].groups[step] % kValidationFoldCount;
    const double balance = std::pow(set.step_count, -kBalanceExponent) * total_count / total_weight;
    steps.push_back({slice, step, static_cast<float>(stride), static_cast<float>(stride * balance),
                     static_cast<int>(fold)});
  });
  return steps;
}

std::vector<float> compute_step_targets(const StepLabels& labels, std::size_t step,
                                        LabelChains chains) {
  // About the precision of an annotated boundary, in time steps.
  constexpr float kDeviation = 3;
  constexpr std::size_t kRadius = 9;
  const std::size_t state_count = chains.count_states();
  std::vector<float> targets(3 * state_count);
  for (const std::vector<int>& states : labels.states) {
    targets[states[step]] = 1;
    // Boundary b lies between the steps b - 1 and b.
    for (std::size_t boundary = std::max(step, kRadius + 1) - kRadius;
         boundary < std::min(step + kRadius + 1, states.size()); ++boundary) {
      if (states[boundary - 1] == states[boundary]) continue;
      const float distance = (static_cast<float>(step) - static_cast<float>(boundary)) / kDeviation;
      const float closeness = std::exp(-distance * distance / 2);
      if (states[boundary] != kUnknownState) targets[state_count + states[boundary]] += closeness;
      if (states[boundary - 1] != kUnknownState)
        targets[2 * state_count + states[boundary - 1]] += closeness;
    }
  }
  return targets;
}

}  // namespace kinema
