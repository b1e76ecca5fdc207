#pragma once

#include <span>
#include <vector>

#include "temporal/context_model.h"
#include "temporal/step_labels.h"

namespace kinema {

struct ContextTrainingSet {
  std::span<const AnnotatedSlice> slices;
  const TableLayout& layout;
  /// Those of each source.
  std::vector<std::vector<ContextTerm>> terms;
  std::size_t class_count;
  double step_seconds;
};

/// A time step, as scored by a model that was not fitted on its fold.
struct HeldOutStep {
  std::size_t slice;
  /// The centre of the step, in seconds.
  double time;
  /// The probability of each class.
  std::vector<float> scores;
};

struct FittedContextModel {
  ContextModel model;
  /// In order of slice and time.
  std::vector<HeldOutStep> held_out_steps;
  /// The weight that validation gave each term.
  std::vector<float> term_weights;
};

/// Fits a ridge regression of each annotated step's labels on its context. Cross-validation sets
/// the weight of each term and calibrates the scores.
FittedContextModel fit_context_model(const ContextTrainingSet& set);

}  // namespace kinema
