#include "temporal/thresholds.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace kinema {
namespace {

/// Windows near `threshold` count fractionally on both sides. So the best threshold lies in the
/// middle of a gap between the classes, and is insensitive to any one window.
double compute_soft_f1(std::span<const ValidationWindow> windows, float threshold) {
  double true_positives = 0;
  double predicted_positives = 0;
  double actual_positives = 0;
  for (const ValidationWindow& window : windows) {
    const double soft_weight =
        window.weight * log_odds_to_probability(2 * (window.log_odds - threshold));
    predicted_positives += soft_weight;
    true_positives += window.is_positive ? soft_weight : 0;
    actual_positives += window.is_positive ? window.weight : 0;
  }
  return 2 * true_positives / (predicted_positives + actual_positives);
}

}  // namespace

float compute_log_odds(float probability) {
  constexpr float kMinProbability = 1e-6F;
  return std::log(std::max(probability, kMinProbability) /
                  std::max(1 - probability, kMinProbability));
}

float log_odds_to_probability(float log_odds) { return 1 / (1 + std::exp(-log_odds)); }

float find_best_threshold(std::span<const ValidationWindow> windows) {
  if (std::ranges::none_of(windows, &ValidationWindow::is_positive)) return 0;
  // A rare class may need odds of hundreds to one. Strongly negative thresholds are not searched,
  // since smoothing already bridges low-scoring windows.
  constexpr float kStep = 0.25;
  std::map<float, double> f1_by_threshold;
  double best_f1 = 0;
  for (int step = -6; step <= 24; ++step) {
    best_f1 =
        std::max(best_f1, f1_by_threshold[step * kStep] = compute_soft_f1(windows, step * kStep));
  }
  constexpr double kMinF1Ratio = 0.99;
  std::erase_if(f1_by_threshold,
                [&](const auto& entry) { return entry.second < kMinF1Ratio * best_f1; });
  return std::clamp(0.0F, f1_by_threshold.begin()->first, f1_by_threshold.rbegin()->first);
}

float compute_rejection_threshold(std::span<const ValidationWindow> windows) {
  // Smoothing bridges the few rejected windows of an event.
  constexpr double kRejectionQuantile = 0.02;
  // Confident positives have decision values above 0, and negatives near -1.
  constexpr float kDefaultThreshold = -0.25;
  std::vector<float> decisions;
  for (const ValidationWindow& window : windows) {
    if (window.is_positive) decisions.push_back(window.decision);
  }
  if (decisions.empty()) return kDefaultThreshold;
  const auto quantile =
      decisions.begin() + std::lround(kRejectionQuantile * (decisions.size() - 1));
  std::ranges::nth_element(decisions, quantile);
  return *quantile;
}

}  // namespace kinema
