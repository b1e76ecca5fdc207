#include "classify/calibration.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/throw_error.h"

namespace kinema {
namespace {

// A positive slope preserves the order of the decision values. The upper bound prevents
// overconfidence when the few held-out clips are easily separated.
constexpr Bounds<double> kSlopeBounds = {0.25, 20};
constexpr Bounds<double> kOffsetBounds = {-20, 20};
constexpr float kDefaultSlope = 4;

/// Returns the root of the increasing `function` in `range`, or the nearer bound if it has none.
template <class IncreasingFunction>
double find_root_by_bisection(Bounds<double> range, IncreasingFunction function) {
  for (int iteration = 0; iteration < 14; ++iteration) {
    const double middle = (range.min + range.max) / 2;
    (function(middle) < 0 ? range.min : range.max) = middle;
  }
  return (range.min + range.max) / 2;
}

double compute_sigmoid(double value) { return 1 / (1 + std::exp(-value)); }

std::vector<float> compute_softmax(std::span<const float> decisions, double slope) {
  const float max_decision = std::ranges::max(decisions);
  std::vector<float> class_probabilities(decisions.size());
  std::ranges::transform(decisions, class_probabilities.begin(), [&](float decision) {
    return std::exp(static_cast<float>(slope * (decision - max_decision)));
  });
  const float total = std::reduce(class_probabilities.begin(), class_probabilities.end());
  for (float& probability : class_probabilities) probability /= total;
  return class_probabilities;
}

/// Returns the maximum-likelihood slope. As in Platt scaling, targets are smoothed by 1 / (row
/// count + 2).
double fit_softmax_slope(const HeldOutDecisions& held_out) {
  const std::vector<double> weights = compute_balancing_weights(held_out);
  const double label_smoothing = 1.0 / (weights.size() + 2);
  return find_root_by_bisection(kSlopeBounds, [&](double slope) {
    double gradient = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      const std::span<const float> decisions = held_out.decisions.row(row);
      const std::vector<float> class_probabilities = compute_softmax(decisions, slope);
      for (std::size_t label = 0; label < class_probabilities.size(); ++label) {
        const double target = has_class_label(*held_out.examples[row], label)
                                  ? 1 - label_smoothing
                                  : label_smoothing / (class_probabilities.size() - 1);
        gradient += weights[row] * (class_probabilities[label] - target) * decisions[label];
      }
    }
    return gradient;
  });
}

/// Fits Platt's slope and offset for `label`, with positives and negatives weighted equally.
void fit_sigmoid(const HeldOutDecisions& held_out, std::size_t label,
                 std::span<float> sigmoid_parameters) {
  const auto is_positive = [&](const TrainingExample* example) {
    return has_class_label(*example, label);
  };
  const double positive_count = std::ranges::count_if(held_out.examples, is_positive);
  const double negative_count = held_out.examples.size() - positive_count;
  if (positive_count == 0 || negative_count == 0) return;
  const auto compute_gradients = [&](double slope, double offset) {
    std::pair<double, double> sums;
    for (std::size_t row = 0; row < held_out.examples.size(); ++row) {
      const double decision = held_out.decisions(row, label);
      const double probability = compute_sigmoid(slope * decision + offset);
      const double error = is_positive(held_out.examples[row])
                               ? (probability - 1 + 1 / (positive_count + 2)) / positive_count
                               : (probability - 1 / (negative_count + 2)) / negative_count;
      sums.first += error * decision;
      sums.second += error;
    }
    return sums;
  };
  const auto find_best_offset = [&](double slope) {
    return find_root_by_bisection(
        kOffsetBounds, [&](double offset) { return compute_gradients(slope, offset).second; });
  };
  sigmoid_parameters[0] =
      static_cast<float>(find_root_by_bisection(kSlopeBounds, [&](double slope) {
        return compute_gradients(slope, find_best_offset(slope)).first;
      }));
  sigmoid_parameters[1] = static_cast<float>(find_best_offset(sigmoid_parameters[0]));
}

}  // namespace

Calibration Calibration::fit(const HeldOutDecisions& held_out, const ClassificationTask& task) {
  if (!task.is_multilabel) {
    Matrix slope(1, 1);
    slope(0, 0) = held_out.examples.empty() ? kDefaultSlope : fit_softmax_slope(held_out);
    return Calibration(std::move(slope));
  }
  Matrix parameters(task.class_count, 2);
  for (std::size_t label = 0; label < task.class_count; ++label) {
    parameters(label, 0) = kDefaultSlope;
    fit_sigmoid(held_out, label, parameters.row(label));
  }
  return Calibration(std::move(parameters));
}

Calibration Calibration::load(NamedArrays& arrays, const ClassificationTask& task) {
  Matrix parameters = task.is_multilabel ? arrays.extract("calibration", task.class_count, 2)
                                         : arrays.extract("calibration", 1, 1);
  for (std::size_t row = 0; row < parameters.rows(); ++row) {
    if (parameters(row, 0) <= 0)
      throw_error(ErrorCode::kInvalidModel, "the calibration's slope is {}, but must be positive",
                  parameters(row, 0));
  }
  return Calibration(std::move(parameters));
}

void Calibration::save(NamedArrays& arrays) const { arrays.insert("calibration", parameters_); }

std::vector<float> Calibration::compute_probabilities(std::span<const float> decisions) const {
  if (!is_multilabel()) return compute_softmax(decisions, parameters_(0, 0));
  std::vector<float> result(decisions.size());
  for (std::size_t label = 0; label < result.size(); ++label) {
    result[label] = static_cast<float>(
        compute_sigmoid(parameters_(label, 0) * decisions[label] + parameters_(label, 1)));
  }
  return result;
}

std::vector<double> Calibration::compute_losses(const HeldOutDecisions& held_out) const {
  const auto compute_log_loss = [](double probability) {
    return -std::log(std::max(probability, 1e-6));
  };
  std::vector<double> result = compute_balancing_weights(held_out);
  for (std::size_t row = 0; row < result.size(); ++row) {
    const std::vector<float> predicted = compute_probabilities(held_out.decisions.row(row));
    double loss = 0;
    for (std::size_t label = 0; label < predicted.size(); ++label) {
      if (has_class_label(*held_out.examples[row], label)) {
        loss += compute_log_loss(predicted[label]);
      } else if (is_multilabel()) {
        loss += compute_log_loss(1 - predicted[label]);
      }
    }
    result[row] *= loss;
  }
  return result;
}

double Calibration::compute_accuracy(const HeldOutDecisions& held_out) const {
  const std::vector<double> weights = compute_balancing_weights(held_out);
  double correct_weight = 0;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const std::vector<float> predicted = compute_probabilities(held_out.decisions.row(row));
    const std::size_t best_label = std::ranges::max_element(predicted) - predicted.begin();
    bool is_correct = true;
    for (std::size_t label = 0; label < predicted.size(); ++label) {
      const bool is_predicted = is_multilabel() ? predicted[label] > 0.5F : label == best_label;
      is_correct = is_correct && is_predicted == has_class_label(*held_out.examples[row], label);
    }
    correct_weight += is_correct ? weights[row] : 0;
  }
  return correct_weight / weights.size();
}

ValidationResult ValidationResult::compute(const HeldOutDecisions& held_out,
                                           const TrainingSet& training_set) {
  const Calibration calibration = Calibration::fit(held_out, training_set.task);
  if (held_out.examples.empty()) return {calibration, {}, std::nullopt, {}};
  HeldOutScores scores;
  for (std::size_t row = 0; row < held_out.examples.size(); ++row) {
    scores[held_out.examples[row] - training_set.examples.data()] =
        calibration.compute_probabilities(held_out.decisions.row(row));
  }
  return {calibration, calibration.compute_losses(held_out), calibration.compute_accuracy(held_out),
          std::move(scores)};
}

}  // namespace kinema
