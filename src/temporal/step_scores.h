#pragma once

#include <vector>

namespace kinema {

/// The scores of one time step. `scores` and `emission_scores` have an entry per class.
struct StepScores {
  /// From 0 to 1.
  std::vector<float> scores;
  /// What each class adds to the score of a Viterbi path.
  std::vector<float> emission_scores;
  /// The same for the background of each chain. Empty means zeros.
  std::vector<float> background_scores{};
  /// For each state of each chain, what a path gains if a segment of that state starts with this
  /// step, or ends before it. Empty means zeros.
  std::vector<float> start_scores{};
  std::vector<float> end_scores{};
};

}  // namespace kinema
