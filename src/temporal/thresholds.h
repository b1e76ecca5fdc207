#pragma once

#include <span>

namespace kinema {

/// A held-out window, scored by the binary SVM of one class.
struct ValidationWindow {
  bool is_positive;
  /// The number of windows that it represents.
  double weight;
  /// The SVM's decision value, and the log odds of an event.
  float decision;
  float log_odds;
};

/// Returns the log odds threshold with the best F1. Among near-optimal thresholds it picks the
/// nearest to 0. Returns 0 if no window is positive.
float find_best_threshold(std::span<const ValidationWindow> windows);

/// Returns a low quantile of the decision values of the positive windows.
float compute_rejection_threshold(std::span<const ValidationWindow> windows);

float compute_log_odds(float probability);
float log_odds_to_probability(float log_odds);

}  // namespace kinema
