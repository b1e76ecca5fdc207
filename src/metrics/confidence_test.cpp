#include "metrics/confidence.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/testing.h"

namespace kinema {
namespace {

using GroupedScores = std::vector<std::vector<WeightedScore>>;

GroupedScores make_uniform_groups(std::size_t group_count, std::size_t clips_per_group,
                                  double correct_weight) {
  return {group_count, std::vector<WeightedScore>(clips_per_group, {1, correct_weight})};
}

// The expected bounds are from the Agresti-Coull formula for 80 successes in 100 trials.
TEST(ConfidenceInterval, MatchesAgrestiCoullForIndependentClips) {
  GroupedScores clips = make_uniform_groups(80, 1, 1);
  clips.insert(clips.end(), 20, {{1, 0}});
  EXPECT_NEAR(compute_confidence_interval(clips).low, 0.7104, 1e-4);
  EXPECT_NEAR(compute_confidence_interval(clips).high, 0.8674, 1e-4);
}

TEST(ConfidenceInterval, HasNonzeroWidthAtPerfectAccuracy) {
  const ConfidenceInterval grouped_interval =
      compute_confidence_interval(make_uniform_groups(9, 10, 1));
  EXPECT_EQ(grouped_interval.high, 1);
  EXPECT_LT(grouped_interval.low, compute_confidence_interval(make_uniform_groups(90, 1, 1)).low);
  EXPECT_GT(grouped_interval.low, compute_confidence_interval(make_uniform_groups(9, 1, 1)).low);
}

TEST(ConfidenceInterval, SingleGroupHasEffectiveSampleSizeOne) {
  EXPECT_DOUBLE_EQ(compute_confidence_interval(make_uniform_groups(1, 500, 1)).low,
                   compute_confidence_interval(make_uniform_groups(1, 1, 1)).low);
}

GroupedScores split_into_singletons(const GroupedScores& groups) {
  GroupedScores singletons;
  for (const std::vector<WeightedScore>& clips : groups) {
    for (const WeightedScore& clip : clips) singletons.push_back({clip});
  }
  return singletons;
}

struct SimulatedPopulation {
  std::size_t group_count;
  std::size_t mean_group_size;
  double accuracy;
  double correlation;

  /// Groups of uneven size, each from a Polya urn, which makes its count beta-binomial.
  GroupedScores sample_groups(Random& random) const {
    GroupedScores sampled(group_count);
    for (std::vector<WeightedScore>& group : sampled) {
      WeightedScore urn{1 / correlation - 1, accuracy * (1 / correlation - 1)};
      for (std::size_t remaining = 1 + random.sample_index(2 * mean_group_size - 1); remaining > 0;
           --remaining) {
        urn += group.emplace_back(WeightedScore{
            1, random.sample_uniform(0, urn.total_weight) < urn.correct_weight ? 1. : 0.});
      }
    }
    return sampled;
  }

  double estimate_coverage(int trial_count, bool use_groups = true) const {
    Random random(group_count);
    double covered_count = 0;
    for (int trial = 0; trial < trial_count; ++trial) {
      const auto [low, high] = compute_confidence_interval(
          use_groups ? sample_groups(random) : split_into_singletons(sample_groups(random)));
      covered_count += low <= accuracy && accuracy <= high;
    }
    return covered_count / trial_count;
  }
};

TEST(ConfidenceInterval, CoversTheTrueAccuracyInSimulation) {
  std::vector<double> coverages;
  for (const std::size_t group_count : {4, 9, 25}) {
    for (const double accuracy : {0.5, 0.8, 0.95, 0.99}) {
      for (const double correlation : {0.001, 0.1, 0.3, 0.6}) {
        coverages.push_back(
            SimulatedPopulation{group_count, 8, accuracy, correlation}.estimate_coverage(500));
        EXPECT_GE(coverages.back(), 0.9) << group_count << ' ' << accuracy << ' ' << correlation;
      }
    }
  }
  std::ranges::sort(coverages);
  EXPECT_NEAR(coverages[coverages.size() / 2], 0.97, 0.025);
  const double ungrouped_coverage =
      SimulatedPopulation{9, 8, 0.8, 0.3}.estimate_coverage(500, false);
  EXPECT_LT(ungrouped_coverage, 0.8);
  fmt::print("coverage: min {}, median {}; ignoring groups {}\n", coverages.front(),
             coverages[coverages.size() / 2], ungrouped_coverage);
}

TEST(ConfidenceInterval, HasNominalCoverageForManyGroups) {
  EXPECT_NEAR((SimulatedPopulation{100, 4, 0.7, 0.3}.estimate_coverage(2000)), 0.95, 0.015);
}

}  // namespace
}  // namespace kinema
