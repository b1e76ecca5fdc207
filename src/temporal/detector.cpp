#include "temporal/detector.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "classify/linear_svm.h"
#include "core/throw_error.h"
#include "temporal/thresholds.h"

namespace kinema {
namespace {

/// The log odds between two classes whose decision values differ by 1. Calibration gives about this
/// on balanced classes. On a rare class it gives far less, which would suppress all its events.
constexpr float kLogOddsPerDecision = 4;
/// Errors of adjacent windows are correlated, so each window's emission score is capped.
constexpr float kMaxEmissionScore = 3;

/// One window's decision values: those of the event classes, then that of any background class.
struct WindowDecisions {
  std::span<const float> values;
  std::size_t class_count;
  bool overlapping;

  /// Returns the class whose decision value determines event presence for `label`.
  std::size_t find_top_class(std::size_t label) const {
    return overlapping ? label
                       : std::ranges::max_element(values.first(class_count)) - values.begin();
  }
  /// Returns the log odds of an event. It compares `top_class` with background only, since
  /// ambiguity between two classes does not indicate background.
  float compute_presence_log_odds(std::size_t top_class) const {
    if (overlapping) return 2 * kLogOddsPerDecision * values[top_class];
    if (values.size() == class_count) return std::numeric_limits<float>::infinity();
    return kLogOddsPerDecision * (values[top_class] - values.back());
  }
};

/// Returns the held-out windows for fitting the thresholds of `label`: its positives, and the
/// negatives that could be confused with it.
std::vector<ValidationWindow> collect_validation_windows(std::size_t label,
                                                         const HeldOutDecisions& held_out,
                                                         const TrainingSet& set,
                                                         const WindowPlan& plan) {
  const std::size_t class_count = plan.motion_gate.static_scores.size();
  std::vector<ValidationWindow> validation_windows;
  for (std::size_t row = 0; row < held_out.examples.size(); ++row) {
    const TrainingExample& example = *held_out.examples[row];
    const WindowDecisions decisions{held_out.decisions.row(row), class_count, plan.overlapping};
    const std::size_t top_class = decisions.find_top_class(label);
    const bool is_positive = has_class_label(example, label);
    if (is_positive || plan.overlapping ||
        (top_class == label && has_class_label(example, class_count))) {
      validation_windows.push_back(
          {is_positive, plan.windows[&example - set.examples.data()].weight,
           decisions.values[label], decisions.compute_presence_log_odds(top_class)});
    }
  }
  return validation_windows;
}

}  // namespace

Detector Detector::fit(const WindowPlan& plan, MatrixView signatures, bool mirrors_optional,
                       std::uint64_t seed) {
  if (plan.windows.empty())
    throw_error(ErrorCode::kInvalidDataset, "the training clips have no motion");
  const std::size_t class_count = plan.motion_gate.static_scores.size();
  const TrainingSet set{
      {{{0, signatures.cols}}, class_count + (plan.has_background_class ? 1 : 0), plan.overlapping},
      signatures,
      plan.examples,
      mirrors_optional};
  FittedSvm fitted = fit_linear_svms(set, {0, true}, seed, Observer::get_null_observer());

  Detector detector;
  detector.weights_ = std::move(fitted.svm.weights);
  detector.biases_ = std::move(fitted.svm.biases);
  detector.motion_gate_ = plan.motion_gate;
  detector.overlapping_ = plan.overlapping;
  if (!plan.has_background_class && !plan.overlapping)
    detector.novelty_model_ = NoveltyModel::fit(set, fitted.held_out, fitted.used_mirrors);
  Matrix& class_parameters = detector.class_parameters_ = Matrix(kClassParameterCount, class_count);
  for (std::size_t label = 0; label < class_count; ++label) {
    const std::vector<ValidationWindow> validation_windows =
        collect_validation_windows(label, fitted.held_out, set, plan);
    class_parameters(kThreshold, label) = find_best_threshold(validation_windows);
    class_parameters(kRejectionThreshold, label) = compute_rejection_threshold(validation_windows);
    class_parameters(kStaticScore, label) = plan.motion_gate.static_scores[label];
    class_parameters(kMedianDuration, label) = plan.median_durations[label];
  }
  return detector;
}

Detector Detector::load(NamedArrays arrays, std::size_t class_count, std::size_t feature_count,
                        bool overlapping) {
  Detector detector;
  detector.weights_ = arrays.extract("weights", NamedArrays::kAny, feature_count);
  const std::size_t svm_count = detector.weights_.rows();
  if (class_count == 0 || (svm_count != class_count && svm_count != class_count + 1)) {
    throw_error(ErrorCode::kInvalidModel, "the detector has {} weight rows for {} event classes",
                svm_count, class_count);
  }
  detector.biases_ = arrays.extract("biases", 1, svm_count);
  detector.class_parameters_ = arrays.extract("traits", kClassParameterCount, class_count);
  const auto static_scores = detector.class_parameters_.row(kStaticScore);
  detector.motion_gate_ = {arrays.extract("least_tubes", 1, 1)(0, 0),
                           {static_scores.begin(), static_scores.end()}};
  detector.novelty_model_ = NoveltyModel::load(arrays, class_count, feature_count);
  detector.overlapping_ = overlapping;
  return detector;
}

NamedArrays Detector::save() const {
  NamedArrays arrays;
  arrays.insert("weights", weights_);
  arrays.insert("biases", biases_);
  arrays.insert("traits", class_parameters_);
  arrays.insert("least_tubes", Matrix::from_row({&motion_gate_.min_tube_count, 1}));
  if (novelty_model_) novelty_model_->save(arrays);
  return arrays;
}

float Detector::get_max_emission_score(double moving_seconds) const {
  if (overlapping_ || weights_.rows() > class_parameters_.cols()) return kMaxEmissionScore;
  // Without a background class, motion belongs to a class, but only once it has lasted
  // longer than a transient such as a cut or a lighting change.
  constexpr double kMaxTransientSeconds = 0.8;
  return moving_seconds < kMaxTransientSeconds ? kMaxEmissionScore / 2 : 2 * kMaxEmissionScore;
}

StepScores Detector::predict_static_scores() const {
  // A gap costs 1.5 times as much with a novelty model, and static steps must open one as quickly.
  const float min_emission_score = -kMaxEmissionScore * (novelty_model_ ? 1.5F : 1);
  StepScores step_scores;
  for (const float score : motion_gate_.static_scores) {
    step_scores.scores.push_back(score);
    step_scores.emission_scores.push_back(
        std::clamp(compute_log_odds(score), min_emission_score, kMaxEmissionScore));
  }
  return step_scores;
}

StepScores Detector::predict_scores(std::span<const float> signature, double moving_seconds,
                                    bool reject_unknown) const {
  const std::vector<float> values = compute_decision_values(weights_, biases_, signature);
  const WindowDecisions decisions{values, class_parameters_.cols(), overlapping_};
  StepScores step_scores;
  const float known_log_odds = novelty_model_ ? novelty_model_->compute_log_odds(signature, values)
                                              : std::numeric_limits<float>::infinity();
  float normaliser = 0;
  for (std::size_t label = 0; label < decisions.class_count; ++label) {
    const std::size_t top_class = decisions.find_top_class(label);
    float margin = std::min(known_log_odds, decisions.compute_presence_log_odds(top_class) -
                                                class_parameters_(kThreshold, label));
    if (reject_unknown) {
      // Log odds only compare classes. The decision value measures similarity to the class itself.
      const float rejection_margin =
          values[top_class] - class_parameters_(kRejectionThreshold, top_class);
      margin = std::min(margin, 2 * kLogOddsPerDecision * rejection_margin);
    }
    const float log_odds_gap = kLogOddsPerDecision * (values[top_class] - values[label]);
    step_scores.emission_scores.push_back(
        std::clamp(margin, -kMaxEmissionScore, get_max_emission_score(moving_seconds)) -
        std::min(log_odds_gap, 2 * kMaxEmissionScore));
    step_scores.scores.push_back(log_odds_to_probability(margin) * std::exp(-log_odds_gap));
    normaliser += std::exp(-log_odds_gap);
  }
  for (float& score : step_scores.scores) score /= overlapping_ ? 1 : normaliser;
  return step_scores;
}

}  // namespace kinema
