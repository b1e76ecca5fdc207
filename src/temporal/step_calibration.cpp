#include "temporal/step_calibration.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace kinema {
namespace {

/// One variable of resilient propagation, which follows only the gradient's sign and so needs no
/// common scale for slopes, biases and weights.
struct RpropVariable {
  float value = 0;
  double gradient = 0;
  float step_size = 0.1F;
  double last_gradient = 0;

  /// Adds a normal prior, moves against the gradient, and clears it.
  void update(float prior_mean, float prior_precision) {
    gradient += prior_precision * (value - prior_mean);
    if (gradient * last_gradient > 0) step_size = std::min(step_size * 1.2F, 0.5F);
    if (gradient * last_gradient < 0) {
      step_size /= 2;
      gradient = 0;
    }
    if (gradient != 0) value -= std::copysign(step_size, static_cast<float>(gradient));
    last_gradient = std::exchange(gradient, 0);
  }
};

struct CalibrationVariables {
  RpropVariable log_slope;
  std::vector<RpropVariable> log_slope_offsets;
  std::vector<RpropVariable> biases;
  std::vector<RpropVariable> term_weights;

  StepCalibration to_calibration(std::span<const double> step_counts) const {
    StepCalibration calibration;
    for (const RpropVariable& weight : term_weights)
      calibration.term_weights.push_back(weight.value);
    for (std::size_t state = 0; state < biases.size(); ++state) {
      calibration.slopes.push_back(std::exp(log_slope.value + log_slope_offsets[state].value));
      calibration.biases.push_back(step_counts[state] > 0 ? biases[state].value : kImpossibleLogit);
    }
    return calibration;
  }

  /// Of the negative log likelihood.
  void add_gradients(const StepCalibration& calibration, const HeldOutSteps& held_out,
                     LabelChains chains) {
    const std::size_t state_count = chains.count_states();
    std::vector<float> outputs(state_count);
    std::vector<float> errors(state_count);
    for (std::size_t step = 0; step < held_out.weights.size(); ++step) {
      const std::span<const float> contributions = held_out.contributions.row(step);
      calibration.compute_logits(contributions, outputs, errors);
      for (std::size_t chain = 0; chain < chains.count_chains(); ++chain) {
        apply_softmax(
            std::span(errors).subspan(chains.get_first_state(chain), chains.count_chain_states()));
        errors[held_out.states[step * chains.count_chains() + chain]] -= 1;
      }
      for (std::size_t state = 0; state < state_count; ++state) {
        biases[state].gradient += errors[state] *= held_out.weights[step];
        errors[state] *= calibration.slopes[state];
        log_slope_offsets[state].gradient += errors[state] * outputs[state];
      }
      for (std::size_t term = 1; term < term_weights.size(); ++term) {
        term_weights[term].gradient += std::inner_product(errors.begin(), errors.end(),
                                                          &contributions[term * state_count], 0.0F);
      }
    }
    for (const RpropVariable& offset : log_slope_offsets) log_slope.gradient += offset.gradient;
  }
};

}  // namespace

void apply_softmax(std::span<float> values) {
  const float max_value = std::ranges::max(values);
  float total = 0;
  for (float& value : values) total += value = std::exp(std::max(value - max_value, -80.0F));
  for (float& value : values) value /= total;
}

void StepCalibration::compute_logits(std::span<const float> contributions, std::span<float> outputs,
                                     std::span<float> logits) const {
  for (std::size_t state = 0; state < logits.size(); ++state) {
    float output = 0;
    for (std::size_t term = 0; term < term_weights.size(); ++term)
      output += term_weights[term] * contributions[term * logits.size() + state];
    outputs[state] = output;
    logits[state] = slopes[state] * output + biases[state];
  }
}

StepCalibration StepCalibration::fit(const HeldOutSteps& held_out, LabelChains chains,
                                     std::span<const double> step_counts,
                                     std::size_t segment_count) {
  constexpr int kIterationCount = 40;
  constexpr float kUsualLogSlope = 2;
  constexpr float kMinLogSlope = 1.25F;
  constexpr float kSlopeOffsetPrecision = 5;
  constexpr float kTermWeightPrecision = 40;
  // With few segments, a further term is more likely to fit their accidents than their class.
  constexpr float kHalfWeightSegmentCount = 40;
  const float prior_term_weight = 1 / (1 + std::pow(kHalfWeightSegmentCount / segment_count, 2.0F));
  const std::size_t state_count = chains.count_states();
  CalibrationVariables variables{
      {kUsualLogSlope},
      std::vector<RpropVariable>(state_count),
      std::vector<RpropVariable>(state_count),
      std::vector<RpropVariable>(held_out.contributions.cols() / state_count, {1})};
  for (int iteration = 0; iteration < kIterationCount; ++iteration) {
    variables.add_gradients(variables.to_calibration(step_counts), held_out, chains);
    variables.log_slope.update(kUsualLogSlope, 2);
    // Held-out scores of very few examples can be worse than chance, which must not erase the fit.
    variables.log_slope.value = std::max(variables.log_slope.value, kMinLogSlope);
    for (RpropVariable& offset : variables.log_slope_offsets)
      offset.update(0, kSlopeOffsetPrecision);
    for (RpropVariable& bias : variables.biases) bias.update(0, 1);
    for (RpropVariable& weight : std::span(variables.term_weights).subspan(1)) {
      weight.update(prior_term_weight, kTermWeightPrecision);
      weight.value = std::clamp(weight.value, 0.0F, 1.0F);
    }
  }
  return variables.to_calibration(step_counts);
}

}  // namespace kinema
