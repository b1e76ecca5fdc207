#pragma once

#include <optional>
#include <span>

#include "classify/folds.h"

namespace kinema {

/// Tells windows of the trained classes from other motion, when no background was annotated.
///
/// A window's familiarity is the lead of its top decision value over the second, plus a multiple of
/// its cosine similarity to the top class's mean. It must reach a fraction of the familiarity of
/// that class's held-out windows.
class NoveltyModel {
 public:
  /// `held_out` refers to the examples of `set`. Returns nullopt if it is empty, as no threshold
  /// can then be validated.
  static std::optional<NoveltyModel> fit(const TrainingSet& set, const HeldOutDecisions& held_out,
                                         bool use_mirrors);
  /// Returns nullopt if `arrays` has no novelty model.
  static std::optional<NoveltyModel> load(NamedArrays& arrays, std::size_t class_count,
                                          std::size_t feature_count);
  void save(NamedArrays& arrays) const;

  /// Returns the log odds that the window belongs to a trained class.
  float compute_log_odds(std::span<const float> signature, std::span<const float> decisions) const;

 private:
  NoveltyModel() = default;

  /// One row of unit length per class.
  Matrix class_means_;
  /// One row: the threshold of each class, and then the log odds per unit of familiarity.
  Matrix parameters_;
};

}  // namespace kinema
