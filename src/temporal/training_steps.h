#pragma once

#include <span>
#include <vector>

#include "temporal/step_labels.h"

namespace kinema {

/// The inputs of adjacent steps are nearly equal, so one in so many stands for all of them.
inline constexpr std::size_t kTrainingStride = 4;
inline constexpr int kValidationFoldCount = 3;

/// A row of the temporal model's regression.
struct TrainingStep {
  std::size_t slice;
  std::size_t step;
  /// The number of annotated steps that it stands for.
  float step_count;
  /// `step_count`, raised for rare labels.
  float weight;
  int fold;
};

/// Returns them in order of slice and step. All steps with rare labels are included. Folds hold
/// whole groups; labels that would then be in one fold only are divided by time instead.
std::vector<TrainingStep> select_training_steps(std::span<const StepLabels> labels);

/// Returns, for each state, whether `step` has it, and its closeness to a start and to an end of
/// it.
std::vector<float> compute_step_targets(const StepLabels& labels, std::size_t step,
                                        LabelChains chains);

}  // namespace kinema
