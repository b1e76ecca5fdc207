#include "classify/imbalance.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace kinema {

std::vector<float> compute_imbalance_gains(const TrainingSet& training_set,
                                           std::span<const std::size_t> rows) {
  constexpr double kShrinkageConstant = 12;  // k. Accuracy is insensitive to it from 4 to 36.
  std::vector<std::set<int>> groups(training_set.task.class_count);
  std::vector<double> clip_counts(training_set.task.class_count);
  for (const std::size_t row : rows) {
    const TrainingExample& example = training_set.examples[row];
    if (example.is_mirrored) continue;
    for (const int label : example.labels) {
      groups[label].insert(example.group);
      ++clip_counts[label];
    }
  }
  std::vector<float> gains(training_set.task.class_count);
  for (std::size_t label = 0; label < gains.size(); ++label) {
    // The effective sample size of one group's clips is between 1 and their count.
    const double effective_count =
        std::max(std::sqrt(clip_counts[label] * groups[label].size()), 1.0);
    gains[label] = static_cast<float>(1 + kShrinkageConstant / effective_count);
  }
  const float min_gain = std::ranges::min(gains);
  for (float& gain : gains) gain /= min_gain;
  return gains;
}

}  // namespace kinema
