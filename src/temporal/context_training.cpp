#include "temporal/context_training.h"

#include <algorithm>
#include <array>

#include "core/threads.h"
#include "core/throw_error.h"
#include "simd/vectors.h"
#include "temporal/ridge.h"
#include "temporal/state_statistics.h"
#include "temporal/step_calibration.h"
#include "temporal/training_steps.h"

namespace kinema {
namespace {

/// In annotated time steps, for inputs of about unit length.
constexpr float kRidgeLambda = 16;

/// The rows of one validation fold.
struct FoldRows {
  NormalEquations equations;
  /// A bounded sample of them, for calibration.
  std::vector<TrainingStep> sample_steps{};
  Matrix sample_inputs;
};

PackedRows sample_table_rows(const ContextTrainingSet& set, std::span<const TrainingStep> steps) {
  constexpr std::size_t kMaxRowCount = 4000;
  PackedRows sample;
  for (std::size_t index = 0; index < steps.size(); index += steps.size() / kMaxRowCount + 1) {
    const PackedRowsView row =
        set.layout.slice_rows(set.slices[steps[index].slice].table->rows, steps[index].step, 1);
    sample.insert(sample.end(), row.begin(), row.end());
  }
  return sample;
}

/// Calls `on_inputs(step, inputs)` for each of `steps`, which are of the slice `rows`.
template <class InputCallback>
void for_each_step_input(const ContextFeatures& features, PackedRowsView rows,
                         std::span<const TrainingStep> steps, InputCallback on_inputs) {
  constexpr std::size_t kBatchRowCount = 96;
  const std::size_t row_count = features.layout().count_rows(rows);
  PrefixSums components(features.get_component_count());
  std::vector<float> inputs(features.get_input_count());
  Matrix batch;
  for (const TrainingStep& step : steps) {
    for (std::size_t row = components.count_rows();
         row < std::min(step.step + kMaxContextRadius + 1, row_count); ++row) {
      if (row % kBatchRowCount == 0)
        batch = features.compute_components(
            features.layout().slice_rows(rows, row, std::min(kBatchRowCount, row_count - row)));
      components.push(batch.row(row % kBatchRowCount));
    }
    features.write_inputs(components, step.step, inputs);
    on_inputs(step, inputs);
  }
}

std::vector<FoldRows> accumulate_folds(const ContextTrainingSet& set,
                                       const ContextFeatures& features,
                                       std::span<const StepLabels> labels,
                                       std::span<const TrainingStep> steps, LabelChains chains) {
  constexpr std::size_t kMaxSampleSize = 8000;
  const std::size_t input_count = features.get_input_count();
  std::vector<FoldRows> folds(
      kValidationFoldCount, {{input_count, 3 * chains.count_states()}, {}, Matrix(0, input_count)});
  // Steps with rare labels are thinned apart from the others, so that few of them are lost.
  std::array<std::size_t, 2> step_counts{};
  std::array<std::size_t, 2> visited_counts{};
  const auto get_stratum = [](const TrainingStep& step) { return step.step_count > 1 ? 0 : 1; };
  for (const TrainingStep& step : steps) ++step_counts[get_stratum(step)];
  const auto add_step = [&](TrainingStep step, std::span<const float> inputs) {
    FoldRows& fold = folds[step.fold];
    fold.equations.add_row(inputs, compute_step_targets(labels[step.slice], step.step, chains),
                           step.weight);
    const std::size_t interval = step_counts[get_stratum(step)] / kMaxSampleSize + 1;
    if (visited_counts[get_stratum(step)]++ % interval != 0) return;
    step.step_count *= interval;
    fold.sample_steps.push_back(step);
    fold.sample_inputs.append_row(inputs);
  };
  for (std::size_t slice = 0; slice < set.slices.size(); ++slice) {
    const std::span<const TrainingStep> slice_steps(
        std::ranges::lower_bound(steps, slice, {}, &TrainingStep::slice),
        std::ranges::upper_bound(steps, slice, {}, &TrainingStep::slice));
    for_each_step_input(features, set.slices[slice].table->rows, slice_steps, add_step);
  }
  for (FoldRows& fold : folds) fold.equations.flush_rows();
  return folds;
}

/// Solves the equations of all folds but `held_out_fold`, which may be none of them.
RidgeSolution solve_without_fold(std::span<const FoldRows> folds, std::size_t held_out_fold) {
  const std::size_t first_fold = held_out_fold == 0 ? 1 : 0;
  NormalEquations equations = folds[first_fold].equations;
  for (std::size_t fold = first_fold + 1; fold < folds.size(); ++fold) {
    if (fold != held_out_fold) equations.add_equations(folds[fold].equations);
  }
  return {std::move(equations), kRidgeLambda};
}

std::vector<float> expand_term_weights(std::span<const std::size_t> term_ends,
                                       std::span<const float> term_weights) {
  std::vector<float> input_factors;
  for (std::size_t term = 0; term < term_ends.size(); ++term)
    input_factors.resize(term_ends[term], term_weights[term]);
  return input_factors;
}

Matrix compute_term_contributions(const RidgeSolution& solution,
                                  std::span<const std::size_t> term_ends, std::size_t state_count,
                                  MatrixView inputs) {
  Matrix weights(0, inputs.cols);
  for (std::size_t term = 0; term < term_ends.size(); ++term) {
    std::vector<float> term_weights(term_ends.size());
    term_weights[term] = 1;
    weights.append_rows(
        solution.compute_weights(expand_term_weights(term_ends, term_weights), state_count));
  }
  const Matrix padded =
      simd::AffineTransform(weights, std::vector<float>(weights.rows())).apply(inputs);
  return Matrix(padded.view().slice_cols(0, weights.rows()));
}

/// Also sets each state's kRejectionLogit in `state_parameters`.
std::vector<HeldOutStep> score_held_out_steps(const ContextTrainingSet& set,
                                              std::span<const TrainingStep> steps,
                                              const HeldOutSteps& held_out,
                                              const StepCalibration& calibration,
                                              LabelChains chains, Matrix& state_parameters) {
  constexpr std::size_t kRejectedOneIn = 10;
  std::vector<std::vector<float>> own_logits(chains.count_states());
  std::vector<float> outputs(chains.count_states());
  std::vector<float> logits(chains.count_states());
  std::vector<HeldOutStep> scored_steps;
  for (std::size_t row = 0; row < steps.size(); ++row) {
    calibration.compute_logits(held_out.contributions.row(row), outputs, logits);
    for (std::size_t chain = 0; chain < chains.count_chains(); ++chain) {
      const int state = held_out.states[row * chains.count_chains() + chain];
      own_logits[state].push_back(logits[state]);
      apply_softmax(
          std::span(logits).subspan(chains.get_first_state(chain), chains.count_chain_states()));
    }
    const double time =
        set.slices[steps[row].slice].table->start + (steps[row].step + 0.5) * set.step_seconds;
    HeldOutStep& scored_step = scored_steps.emplace_back(HeldOutStep{steps[row].slice, time, {}});
    for (std::size_t label = 0; label < chains.class_count; ++label)
      scored_step.scores.push_back(logits[chains.get_class_state(label)]);
  }
  for (std::size_t state = 0; state < own_logits.size(); ++state) {
    std::ranges::sort(own_logits[state]);
    if (!own_logits[state].empty())
      state_parameters(state, kRejectionLogit) =
          own_logits[state][own_logits[state].size() / kRejectedOneIn];
  }
  std::ranges::sort(scored_steps, {},
                    [](const HeldOutStep& step) { return std::pair(step.slice, step.time); });
  return scored_steps;
}

}  // namespace

FittedContextModel fit_context_model(const ContextTrainingSet& set) {
  const LabelChains chains{set.class_count, has_overlapping_classes(set.slices, set.class_count)};
  const std::size_t state_count = chains.count_states();
  std::vector<StepLabels> labels;
  for (const AnnotatedSlice& slice : set.slices)
    labels.push_back(
        label_steps(slice, set.layout.count_rows(slice.table->rows), set.step_seconds, chains));
  const std::vector<TrainingStep> steps = select_training_steps(labels);
  if (steps.empty())
    throw_error(ErrorCode::kInvalidDataset, "no annotation covers a frame of its video");
  StateStatistics statistics = compute_state_statistics(set.slices, labels, set.layout, chains);
  ContextFeatures features =
      ContextFeatures::fit(set.layout, set.terms, sample_table_rows(set, steps));
  const std::vector<std::size_t> term_ends = features.list_term_ends();
  const std::vector<FoldRows> folds = accumulate_folds(set, features, labels, steps, chains);

  std::optional<RidgeSolution> full_solution;
  std::vector<Matrix> contributions(folds.size());
  parallel_for_each_index(folds.size() + 1, [&](std::size_t fold) {
    if (fold == folds.size()) {
      full_solution = solve_without_fold(folds, fold);
    } else if (!folds[fold].sample_steps.empty()) {
      contributions[fold] = compute_term_contributions(solve_without_fold(folds, fold), term_ends,
                                                       state_count, folds[fold].sample_inputs);
    }
  });
  HeldOutSteps held_out{Matrix(0, term_ends.size() * state_count)};
  std::vector<TrainingStep> held_out_steps;
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    held_out.contributions.append_rows(contributions[fold]);
    for (const TrainingStep& step : folds[fold].sample_steps) {
      held_out_steps.push_back(step);
      held_out.weights.push_back(step.step_count / kTrainingStride);
      for (const std::vector<int>& states : labels[step.slice].states)
        held_out.states.push_back(states[step.step]);
    }
  }
  const StepCalibration calibration =
      StepCalibration::fit(held_out, chains, statistics.step_counts, statistics.segment_count);
  std::vector<HeldOutStep> scored_steps = score_held_out_steps(
      set, held_out_steps, held_out, calibration, chains, statistics.state_parameters);

  Matrix weights = full_solution->compute_weights(
      expand_term_weights(term_ends, calibration.term_weights), 3 * state_count);
  for (std::size_t state = 0; state < state_count; ++state) {
    for (float& weight : weights.row(state)) weight *= calibration.slopes[state];
    weights(state, 0) += calibration.biases[state];
  }
  return {{chains, std::move(features), std::move(weights), std::move(statistics.state_parameters),
           std::move(statistics.transitions), std::move(statistics.exclusions)},
          std::move(scored_steps),
          calibration.term_weights};
}

}  // namespace kinema
