#include "temporal/state_statistics.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "temporal/context_model.h"

namespace kinema {
namespace {

struct StateCounts {
  double step_count = 0;
  double static_step_count = 0;
  std::vector<double> log_durations{};
};

/// Few segments say little of the spread, so it starts from a few imagined ones.
TransitionModel::Duration fit_duration(std::span<const double> log_durations) {
  constexpr double kPriorCount = 3;
  constexpr double kPriorDeviation = 0.7;
  if (log_durations.empty()) return {3, 2 * kPriorDeviation};
  const double count = static_cast<double>(log_durations.size());
  const double mean = std::reduce(log_durations.begin(), log_durations.end()) / count;
  double squares = kPriorCount * kPriorDeviation * kPriorDeviation;
  for (const double value : log_durations) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count + kPriorCount))};
}

/// Turns counts into probabilities. An unseen transition stays possible.
void normalise_transitions(Matrix& counts) {
  constexpr float kPriorCount = 0.3F;
  for (std::size_t state = 0; state < counts.rows(); ++state) {
    const std::span<float> row = counts.row(state);
    for (float& count : row) count += kPriorCount;
    row[state % counts.cols()] = 0;
    const float total = std::reduce(row.begin(), row.end());
    for (float& count : row) count /= total;
  }
}

Matrix find_exclusions(std::span<const StepLabels> labels, LabelChains chains) {
  const std::size_t size = chains.overlapping ? chains.class_count : 0;
  Matrix counts(size, size);
  std::vector<std::size_t> present;
  for (const StepLabels& slice : labels) {
    for (std::size_t step = 0; step < slice.groups.size(); ++step) {
      present.clear();
      for (std::size_t label = 0; label < size; ++label) {
        if (std::cmp_equal(slice.states[label][step], chains.get_class_state(label)))
          present.push_back(label);
      }
      for (const std::size_t first : present) {
        for (const std::size_t second : present) ++counts(first, second);
      }
    }
  }
  Matrix exclusions(size, size);
  for (std::size_t first = 0; first < size; ++first) {
    for (std::size_t second = 0; second < size; ++second) {
      exclusions(first, second) =
          counts(first, second) <
                  kMinOverlapFraction * std::min(counts(first, first), counts(second, second))
              ? 1
              : 0;
    }
  }
  return exclusions;
}

}  // namespace

StateStatistics compute_state_statistics(std::span<const AnnotatedSlice> slices,
                                         std::span<const StepLabels> labels,
                                         const TableLayout& layout, LabelChains chains) {
  // A class may occur without motion if so much of its annotated time had none.
  constexpr double kMinStaticFraction = 0.02;
  std::vector<StateCounts> counts(chains.count_states());
  StateStatistics statistics{{},
                             Matrix(counts.size(), kStateParameterCount),
                             Matrix(counts.size(), chains.count_chain_states()),
                             find_exclusions(labels, chains)};
  double total_step_count = 0;
  for (std::size_t slice = 0; slice < slices.size(); ++slice) {
    std::deque<StepStatus> statuses;
    for (std::size_t step = 0; step < labels[slice].groups.size(); ++step)
      statuses.push_back(layout.unpack_status(slices[slice].table->rows, step));
    for (std::size_t chain = 0; chain < chains.count_chains(); ++chain) {
      int previous_state = kUnknownState;
      for (const auto [state, first_step, end_step] : labels[slice].list_runs(chain)) {
        if (state != kUnknownState) {
          if (previous_state != kUnknownState)
            ++statistics.transitions(previous_state, state % chains.count_chain_states());
          const auto step_count = static_cast<double>(end_step - first_step);
          total_step_count += step_count / chains.count_chains();
          counts[state].step_count += step_count;
          counts[state].log_durations.push_back(std::log(step_count));
          for (std::size_t step = first_step; step < end_step; ++step)
            counts[state].static_step_count +=
                find_step_gate(statuses, step) == StepGate::kStatic ? 1 : 0;
        }
        previous_state = state;
      }
    }
  }
  normalise_transitions(statistics.transitions);
  for (std::size_t state = 0; state < counts.size(); ++state) {
    const auto& [step_count, static_step_count, log_durations] = counts[state];
    const bool has_background =
        counts[chains.get_background_state(state / chains.count_chain_states())].step_count > 0;
    const std::span<float> parameters = statistics.state_parameters.row(state);
    const TransitionModel::Duration duration = fit_duration(log_durations);
    statistics.step_counts.push_back(step_count);
    if ((state + 1) % chains.count_chain_states() != 0)
      statistics.segment_count += log_durations.size();
    parameters[kStatePrior] = static_cast<float>(step_count / total_step_count);
    parameters[kAllowsStatic] =
        !has_background || static_step_count >= kMinStaticFraction * step_count ? 1 : 0;
    parameters[kLogDurationMean] = static_cast<float>(duration.log_mean);
    parameters[kLogDurationDeviation] = static_cast<float>(duration.log_deviation);
  }
  return statistics;
}

}  // namespace kinema
