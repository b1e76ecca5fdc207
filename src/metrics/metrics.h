#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kinema/metrics.h"

namespace kinema {

/// The true and predicted class indices of one clip.
struct LabeledPrediction {
  std::vector<std::size_t> true_classes;
  /// The class with the highest score, if a label was predicted.
  std::optional<std::size_t> top_class;
  /// Every predicted class, including `top_class`.
  std::vector<std::size_t> predicted_classes;
  /// One score per class.
  std::vector<float> scores;
  /// Identifiers of the clip and of its group. Empty if no other prediction has the same one.
  std::string clip{};
  std::string group{};
};

struct RankedItem {
  float score = 0;
  bool is_relevant = false;
};

/// One point per distinct score of a relevant item, in descending order of score.
std::vector<CurvePoint> compute_precision_recall_curve(std::vector<RankedItem> items);

/// The sum of (R_n - R_n-1) P_n over the distinct scores in descending order, where R_n and P_n are
/// recall and precision at that threshold. Returns nullopt if no item is relevant.
std::optional<double> compute_average_precision(std::vector<RankedItem> items);

/// `predictions` must not be empty.
Metrics compute_metrics(std::span<const LabeledPrediction> predictions, std::size_t class_count);

}  // namespace kinema
