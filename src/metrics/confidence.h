#pragma once

#include <span>
#include <vector>

#include "kinema/metrics.h"

namespace kinema {

/// The weight of one or more clips in a metric, and the part of it that was predicted correctly.
struct WeightedScore {
  double total_weight = 0;
  double correct_weight = 0;

  WeightedScore& operator+=(const WeightedScore& other) {
    total_weight += other.total_weight;
    correct_weight += other.correct_weight;
    return *this;
  }
};

/// The 95% confidence interval of sum(correct_weight) / sum(total_weight). Groups are assumed
/// independent, and the clips within a group correlated. `groups` must contain at least one clip.
ConfidenceInterval compute_confidence_interval(std::span<const std::vector<WeightedScore>> groups);

}  // namespace kinema
