#pragma once

#include "classify/classifier.h"

namespace kinema {

/// A split of a training set's groups, for choosing a classifier's parameters.
struct ValidationFold {
  std::vector<std::size_t> training_rows;
  /// Excludes mirrored rows, and rows of a class that is absent from `training_rows`.
  std::vector<std::size_t> held_out_rows;
};

/// Returns one fold that holds out the `is_validation` rows, if there are any. Otherwise returns up
/// to five stratified folds of complete groups; a large set uses only some of the five. Returns no
/// folds if too few classes can be validated. Warns if any class is in too few groups.
std::vector<ValidationFold> make_validation_folds(const TrainingSet& training_set,
                                                  std::uint64_t seed, Observer& observer);

/// Whether the mirrored rows may be used. If they are optional, `folds` must hold out every class:
/// otherwise validation cannot show that one class is the mirror image of another.
bool can_use_mirrors(const TrainingSet& training_set, std::span<const ValidationFold> folds);

/// Decision values, one per class, for rows that the classifier was not trained on.
struct HeldOutDecisions {
  std::vector<const TrainingExample*> examples;
  Matrix decisions;
};

bool has_class_label(const TrainingExample& example, std::size_t label);

/// Returns a weight per row, such that all classes have equal total weight and the mean weight
/// is 1.
std::vector<double> compute_balancing_weights(const HeldOutDecisions& held_out);

/// Whether `losses` are below `baseline_losses` by more than `standard_error_count` standard errors
/// of the difference.
bool is_significantly_lower(const std::vector<double>& losses,
                            const std::vector<double>& baseline_losses,
                            double standard_error_count);

/// Mirrored rows nearly always help, so excluding them requires two standard errors of improvement.
inline bool is_mirroring_harmful(const std::vector<double>& mirrored_losses,
                                 const std::vector<double>& unmirrored_losses) {
  return is_significantly_lower(unmirrored_losses, mirrored_losses, 2);
}

}  // namespace kinema
