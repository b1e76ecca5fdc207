#pragma once

#include "classify/folds.h"

namespace kinema {

/// Maps decision values, on an SVM's scale of about -1 to 1, to probabilities. A single-label task
/// uses a softmax with one slope, so the most probable class has the highest decision value. A
/// multi-label task uses one sigmoid per class.
class Calibration {
 public:
  /// Returns conservative default parameters if `held_out` is empty.
  static Calibration fit(const HeldOutDecisions& held_out, const ClassificationTask& task);
  static Calibration load(NamedArrays& arrays, const ClassificationTask& task);
  void save(NamedArrays& arrays) const;

  std::vector<float> compute_probabilities(std::span<const float> decisions) const;

  /// The negative log likelihood of each row, weighted so that classes count equally.
  std::vector<double> compute_losses(const HeldOutDecisions& held_out) const;
  /// Mean per-class accuracy on `held_out`.
  double compute_accuracy(const HeldOutDecisions& held_out) const;

 private:
  explicit Calibration(Matrix parameters) : parameters_(std::move(parameters)) {}
  bool is_multilabel() const { return parameters_.cols() == 2; }

  /// The softmax slope (1 x 1), or a sigmoid slope and offset per class (class_count x 2).
  Matrix parameters_;
};

/// A classifier's results on held-out rows, after calibration on those rows.
struct ValidationResult {
  Calibration calibration;
  std::vector<double> losses;
  std::optional<double> accuracy;
  HeldOutScores scores;

  static ValidationResult compute(const HeldOutDecisions& held_out,
                                  const TrainingSet& training_set);
};

}  // namespace kinema
