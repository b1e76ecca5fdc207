#pragma once

#include "classify/calibration.h"
#include "classify/svm_solver.h"

namespace kinema {

struct SvmOptions {
  /// C, for data scaled to unit variance. 0 chooses it by cross-validation.
  double cost;
  /// Whether a class and the remaining classes have equal total weight, regardless of their row
  /// counts.
  bool balanced;

  static SvmOptions read(Settings& settings);
};

/// For each row of `weights`, its product with `input` plus its bias.
std::vector<float> compute_decision_values(const Matrix& weights, const Matrix& biases,
                                           std::span<const float> input);

/// An SVM for each class against all others.
struct OneAgainstAllSvm {
  /// A row for each class.
  Matrix weights;
  Matrix biases;
  Calibration calibration;

  static OneAgainstAllSvm load(NamedArrays& arrays, const ClassificationTask& task,
                               std::size_t input_size);
  NamedArrays save() const;
  std::vector<float> predict_probabilities(std::span<const float> input) const;
};

struct FittedSvm {
  OneAgainstAllSvm svm;
  std::optional<double> validation_accuracy;
  bool used_mirrors;
  /// The held-out decision values for the selected parameters.
  HeldOutDecisions held_out;
  HeldOutScores held_out_scores;
};

/// Cross-validates C, the use of mirror images and the calibration, and then trains on all rows.
/// The weights apply to rows of the solver's inputs.
FittedSvm fit_one_against_all(const SvmSolver& solver, const TrainingSet& training_set,
                              SvmOptions options, std::uint64_t seed, Observer& observer);

}  // namespace kinema
