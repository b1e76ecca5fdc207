#include "temporal/smoother.h"

#include <cmath>

#include "core/property.h"
#include "core/random.h"
#include "core/testing.h"

namespace kinema {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using EmissionSequence = std::vector<std::vector<float>>;
using enum Event::Status;

/// Returns each reported segment, with the number of time steps processed at that point.
std::vector<std::pair<SmoothedSegment, int>> run_smoother(const EmissionSequence& emission_scores,
                                                          std::vector<double> costs,
                                                          double provisional_threshold,
                                                          int lookahead = 0) {
  std::vector<std::pair<SmoothedSegment, int>> reports;
  int step_count = 0;
  Smoother smoother(
      TransitionModel::from_costs(std::move(costs)), provisional_threshold,
      [&](const SmoothedSegment& segment) { reports.emplace_back(segment, step_count); });
  for (const std::vector<float>& step_scores : emission_scores) {
    ++step_count;
    smoother.advance({step_scores, step_scores});
    if (lookahead > 0 && step_count + lookahead < std::ssize(emission_scores)) {
      smoother.update_provisional_segment(step_count + lookahead,
                                          emission_scores[step_count + lookahead],
                                          emission_scores[step_count + lookahead]);
    }
  }
  smoother.finish(lookahead == 2);
  return reports;
}

EmissionSequence parse_emission_pattern(std::string_view pattern) {
  EmissionSequence emission_scores;
  for (const char symbol : pattern) emission_scores.push_back({symbol == '#' ? 1.0F : -1.0F});
  return emission_scores;
}

EmissionSequence make_random_emissions(std::uint64_t seed, std::size_t step_count) {
  Random random(seed);
  EmissionSequence emission_scores(step_count, std::vector<float>(2));
  for (auto& step_scores : emission_scores) {
    for (float& value : step_scores) value = static_cast<float>(2 * random.sample_normal());
  }
  return emission_scores;
}

/// State 2 is background. A segment that is open at the end has no end cost.
double compute_path_score(const std::vector<std::size_t>& states,
                          const EmissionSequence& emission_scores,
                          const std::vector<double>& costs) {
  double path_score = 0;
  std::size_t previous_state = 2;
  for (std::size_t index = 0; index < states.size(); previous_state = states[index++]) {
    if (states[index] != previous_state) {
      path_score -= (previous_state < 2 ? costs[previous_state] : 0) +
                    (states[index] < 2 ? costs[states[index]] : 0);
    }
    if (states[index] < 2) path_score += emission_scores[index][states[index]];
  }
  return path_score;
}

TEST(Smoother, MatchesExhaustiveSearch) {
  EXPECT_TRUE(check_property([](std::uint64_t seed) {
    constexpr std::size_t kStepCount = 6;
    const EmissionSequence emission_scores = make_random_emissions(seed, kStepCount);
    const std::vector<double> costs = {static_cast<double>(seed % 3), 0.7};
    std::vector<std::size_t> states(kStepCount, 2);
    for (const auto& [segment, step_count] : run_smoother(emission_scores, costs, 1)) {
      if (segment.status != kFinal) continue;
      std::fill(states.begin() + segment.first_index, states.begin() + segment.end_index,
                segment.label);
    }
    const double found_score = compute_path_score(states, emission_scores, costs);
    for (int path_index = 0; path_index < std::pow(3, kStepCount); ++path_index) {
      for (int remainder = path_index; std::size_t & state : states)
        state = std::exchange(remainder, remainder / 3) % 3;
      RC_ASSERT(compute_path_score(states, emission_scores, costs) <= found_score + 1e-6);
    }
  }));
}

TEST(Smoother, ResolvesEachProvisionalSegmentOnceAndOrdersFinalSegments) {
  EXPECT_TRUE(check_property([](std::uint64_t seed) {
    std::vector<char> open(2);
    TimeStepIndex previous_end = 0;
    for (const auto& [segment, step_count] :
         run_smoother(make_random_emissions(seed, 200), {3, 1}, 2, seed % 3)) {
      RC_ASSERT((open[segment.label] != 0) == (segment.status != kProvisional));
      open[segment.label] = static_cast<char>(segment.status == kProvisional);
      RC_ASSERT(segment.first_index < segment.end_index);
      if (segment.status == kFinal)
        RC_ASSERT(segment.first_index >= std::exchange(previous_end, segment.end_index));
    }
    RC_ASSERT(open == std::vector<char>(2));
  }));
}

TEST(Smoother, MergesShortGapWithdrawsShortSegmentAndReportsOnline) {
  EXPECT_THAT(run_smoother(parse_emission_pattern("..######..######........###........"), {2}, 2),
              ElementsAre(FieldsAre(FieldsAre(0, 2, 4, 1, kProvisional), 4),
                          FieldsAre(FieldsAre(0, 2, 16, 10.0 / 14, kFinal), 22),
                          FieldsAre(FieldsAre(0, 24, 26, 1, kProvisional), 26),
                          FieldsAre(FieldsAre(0, 24, 26, 1, kWithdrawn), 32)));
}

}  // namespace
}  // namespace kinema
