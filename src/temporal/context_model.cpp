#include "temporal/context_model.h"

#include <algorithm>
#include <cmath>

#include "core/throw_error.h"
#include "temporal/motion_gate.h"
#include "temporal/step_calibration.h"

namespace kinema {
namespace {

/// Adjacent steps share most of their context, so each is only part of an observation.
constexpr float kEmissionWeight = 0.2F;
/// Dividing by a power of the prior keeps rare classes from being smoothed away.
constexpr float kPriorExponent = 0.4F;
constexpr float kMinPrior = 0.005F;
constexpr float kBoundaryWeight = 11;
/// Or a path could gain by changing state back and forth at one clear boundary.
constexpr float kMaxBoundaryOutput = 0.36F;
/// Offsets the boundary scores, which are positive near any change of state.
constexpr float kChangeCost = 2;
/// Ends a segment at once, whatever its transition scores.
constexpr float kExcludedEmissionScore = -1e5F;

}  // namespace

ContextModel::ContextModel(LabelChains chains, ContextFeatures features, Matrix weights,
                           Matrix state_parameters, Matrix transitions, Matrix exclusions)
    : chains_(chains),
      features_(std::move(features)),
      weights_(std::move(weights)),
      transform_(weights_, std::vector<float>(weights_.rows())),
      state_parameters_(std::move(state_parameters)),
      transitions_(std::move(transitions)),
      exclusions_(std::move(exclusions)) {}

ContextModel ContextModel::load(LabelChains chains, const TableLayout& layout, NamedArrays arrays) {
  if (chains.class_count == 0)
    throw_error(ErrorCode::kInvalidModel, "it has no class but background");
  ContextFeatures features = ContextFeatures::load(layout, arrays.extract_by_prefix("features"));
  Matrix weights = arrays.extract("weights", 3 * chains.count_states(), features.get_input_count());
  Matrix state_parameters = arrays.extract("states", chains.count_states(), kStateParameterCount);
  for (std::size_t state = 0; state < chains.count_states(); ++state) {
    if (state_parameters(state, kLogDurationDeviation) <= 0)
      throw_error(ErrorCode::kInvalidModel, "the duration deviation of state {} is not positive",
                  state);
  }
  const std::size_t overlapping_count = chains.overlapping ? chains.class_count : 0;
  return {chains,
          std::move(features),
          std::move(weights),
          std::move(state_parameters),
          arrays.extract("transitions", chains.count_states(), chains.count_chain_states()),
          arrays.extract("exclusions", overlapping_count, overlapping_count)};
}

NamedArrays ContextModel::save() const {
  NamedArrays arrays;
  arrays.insert_with_prefix("features", features_.save());
  arrays.insert("weights", weights_);
  arrays.insert("states", state_parameters_);
  arrays.insert("transitions", transitions_);
  arrays.insert("exclusions", exclusions_);
  return arrays;
}

std::vector<TransitionModel> ContextModel::make_transition_models(double smoothing) const {
  std::vector<TransitionModel> models;
  for (std::size_t chain = 0; chain < chains_.count_chains(); ++chain) {
    std::vector<TransitionModel::Duration> durations;
    std::vector<std::span<const float>> probabilities;
    for (std::size_t state = chains_.get_first_state(chain);
         state <= chains_.get_background_state(chain); ++state) {
      durations.push_back({state_parameters_(state, kLogDurationMean),
                           state_parameters_(state, kLogDurationDeviation)});
      probabilities.push_back(transitions_.row(state));
    }
    models.push_back(
        TransitionModel::from_distributions(durations, probabilities, kChangeCost, smoothing));
  }
  return models;
}

float ContextModel::find_rival_log_odds(std::span<const float> outputs, std::size_t label) const {
  const auto get_log_odds = [&](std::size_t chain) {
    return outputs[chains_.get_first_state(chain)] - outputs[chains_.get_background_state(chain)];
  };
  float max_log_odds = 0;
  for (std::size_t rival = 0; rival < exclusions_.rows(); ++rival) {
    if (exclusions_(label, rival) != 0 && get_log_odds(rival) > get_log_odds(label))
      max_log_odds = std::max(max_log_odds, get_log_odds(rival));
  }
  return max_log_odds;
}

StepScores ContextModel::interpret_outputs(std::span<const float> outputs, StepGate gate,
                                           bool reject_unknown, double smoothing) const {
  const std::size_t state_count = chains_.count_states();
  if (!std::ranges::all_of(outputs, [](float output) { return std::isfinite(output); }))
    throw_error(ErrorCode::kInvalidModel, "the model is damaged: its scores are not finite");
  StepScores step;
  step.start_scores.resize(state_count);
  step.end_scores.resize(state_count);
  for (std::size_t state = 0; state < state_count; ++state) {
    const auto weight = static_cast<float>(kBoundaryWeight * std::min(smoothing, 1.0));
    step.start_scores[state] = weight * std::min(outputs[state_count + state], kMaxBoundaryOutput);
    step.end_scores[state] =
        weight * std::min(outputs[2 * state_count + state], kMaxBoundaryOutput);
  }
  std::vector<float> logits(chains_.count_chain_states());
  for (std::size_t chain = 0; chain < chains_.count_chains(); ++chain) {
    const std::size_t first_state = chains_.get_first_state(chain);
    for (std::size_t index = 0; index < logits.size(); ++index) {
      const std::size_t state = first_state + index;
      const bool is_gated =
          gate == StepGate::kBlank ||
          (gate == StepGate::kStatic && state_parameters_(state, kAllowsStatic) == 0) ||
          (reject_unknown && outputs[state] < state_parameters_(state, kRejectionLogit));
      // Background takes over if every class is excluded, even if it was never annotated.
      const bool is_background = index + 1 == logits.size();
      logits[index] = is_gated && !is_background ? 2 * kImpossibleLogit : outputs[state];
    }
    logits.front() -= find_rival_log_odds(outputs, chain);
    const float max_logit = std::ranges::max(logits);
    std::vector<float> probabilities = logits;
    apply_softmax(probabilities);
    for (std::size_t index = 0; index < logits.size(); ++index) {
      const float prior = std::max(state_parameters_(first_state + index, kStatePrior), kMinPrior);
      const bool is_excluded = logits[index] - max_logit < kImpossibleLogit / 2;
      const float emission_score =
          is_excluded
              ? kExcludedEmissionScore
              : kEmissionWeight * (logits[index] - max_logit - kPriorExponent * std::log(prior));
      if (index + 1 == logits.size()) {
        step.background_scores.push_back(emission_score);
      } else {
        step.emission_scores.push_back(emission_score);
        step.scores.push_back(probabilities[index]);
      }
    }
  }
  return step;
}

StepGate find_step_gate(const std::deque<StepStatus>& statuses, std::ptrdiff_t index) {
  constexpr std::ptrdiff_t kRadius = 4;
  if (statuses[index].is_blank != 0) return StepGate::kBlank;
  std::size_t tube_count = 0;
  for (auto other = std::max<std::ptrdiff_t>(index - kRadius, 0);
       other < std::min(index + kRadius + 1, std::ssize(statuses)); ++other)
    tube_count += statuses[other].moving_tube_count;
  return tube_count < kMinMovingTubeCount ? StepGate::kStatic : StepGate::kOpen;
}

}  // namespace kinema
