#include "metrics/confidence.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

namespace kinema {
namespace {

/// 95% of a normal distribution lies within this many standard deviations of its mean.
constexpr double kZ = 1.959963984540054;

/// With few errors, the intra-group correlation cannot be estimated. It is shrunk toward
/// `kPriorCorrelation`, whose weight equals that of about half a group of errors.
constexpr double kPriorCorrelation = 0.25;
constexpr double kPriorWeight = 0.5;

double compute_square(double value) { return value * value; }

/// The Student's t quantile that corresponds to `kZ`, by the Cornish-Fisher series. Accurate to 1%
/// for `degrees_of_freedom` >= 2.
double compute_student_t_quantile(double degrees_of_freedom) {
  constexpr double kZ2 = kZ * kZ;
  constexpr double kG1 = (kZ2 + 1) / 4;
  constexpr double kG2 = ((5 * kZ2 + 16) * kZ2 + 3) / 96;
  constexpr double kG3 = (((3 * kZ2 + 19) * kZ2 + 17) * kZ2 - 15) / 384;
  constexpr double kG4 = ((((79 * kZ2 + 776) * kZ2 + 1482) * kZ2 - 1920) * kZ2 - 945) / 92160;
  return kZ * (1 + (kG1 + (kG2 + (kG3 + kG4 / degrees_of_freedom) / degrees_of_freedom) /
                              degrees_of_freedom) /
                       degrees_of_freedom);
}

WeightedScore sum_weighted_scores(const std::vector<WeightedScore>& clips) {
  return std::accumulate(clips.begin(), clips.end(), WeightedScore(),
                         [](WeightedScore sum, const WeightedScore& clip) { return sum += clip; });
}

/// The number of independent clips that would give the proportion p the same variance.
///
/// With weights that sum to 1, the variance of p is p (1 - p) u. The factor u lies between the sum
/// of the squared clip weights (independent clips) and that of the squared group weights (perfectly
/// correlated clips). It is estimated from the groups' residuals about p.
double compute_effective_sample_size(std::span<const std::vector<WeightedScore>> groups,
                                     const WeightedScore& total) {
  const double p = total.correct_weight / total.total_weight;
  double min_factor = 0;
  double max_factor = 0;
  double squared_residual_sum = 0;
  for (const std::vector<WeightedScore>& clips : groups) {
    for (const WeightedScore& clip : clips)
      min_factor += compute_square(clip.total_weight / total.total_weight);
    const WeightedScore group = sum_weighted_scores(clips);
    max_factor += compute_square(group.total_weight / total.total_weight);
    squared_residual_sum +=
        compute_square((group.correct_weight - p * group.total_weight) / total.total_weight);
  }
  const auto degrees_of_freedom = static_cast<double>(groups.size() - 1);
  if (degrees_of_freedom == 0 || min_factor >= max_factor) return 1 / max_factor;

  const double bernoulli_variance = p * (1 - p);
  const double variance = squared_residual_sum * (degrees_of_freedom + 1) / degrees_of_freedom;
  const double observed_factor =
      bernoulli_variance > 0 ? std::clamp(variance / bernoulli_variance, min_factor, max_factor)
                             : min_factor;
  const double prior_factor = std::lerp(min_factor, max_factor, kPriorCorrelation);
  const double observed_weight = bernoulli_variance / max_factor;
  const double u =
      std::lerp(prior_factor, observed_factor, observed_weight / (observed_weight + kPriorWeight));
  // Korn and Graubard's correction for the uncertainty of u with few groups.
  return 1 / std::min(max_factor,
                      u * compute_square(compute_student_t_quantile(degrees_of_freedom) / kZ));
}

}  // namespace

ConfidenceInterval compute_confidence_interval(std::span<const std::vector<WeightedScore>> groups) {
  WeightedScore total;
  for (const std::vector<WeightedScore>& clips : groups) total += sum_weighted_scores(clips);
  assert(total.total_weight > 0);
  // The Agresti-Coull interval, which has nonzero width at p = 0 and p = 1.
  const double sample_size = compute_effective_sample_size(groups, total);
  const double adjusted_size = sample_size + kZ * kZ;
  const double centre =
      (sample_size * total.correct_weight / total.total_weight + kZ * kZ / 2) / adjusted_size;
  const double half_width = kZ * std::sqrt(centre * (1 - centre) / adjusted_size);
  return {std::max(0.0, centre - half_width), std::min(1.0, centre + half_width)};
}

}  // namespace kinema
