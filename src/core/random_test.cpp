#include "core/random.h"

#include <numeric>

#include "core/testing.h"

namespace kinema {
namespace {

TEST(Random, NormalHasZeroMeanAndUnitVariance) {
  Random random(1);
  constexpr int kSampleCount = 100'000;
  double sum = 0;
  double sum_of_squares = 0;
  for (int sample_index = 0; sample_index < kSampleCount; ++sample_index) {
    const double value = random.sample_normal();
    sum += value;
    sum_of_squares += value * value;
  }
  EXPECT_NEAR(sum / kSampleCount, 0, 0.01);
  EXPECT_NEAR(sum_of_squares / kSampleCount, 1, 0.02);
}

TEST(Random, ShuffleIsADeterministicPermutationPerSeed) {
  std::vector<int> ordered(50);
  std::iota(ordered.begin(), ordered.end(), 0);
  const auto shuffle_copy = [&](std::uint64_t seed) {
    std::vector<int> items = ordered;
    Random(seed).shuffle(items);
    return items;
  };
  EXPECT_THAT(shuffle_copy(1), testing::UnorderedElementsAreArray(ordered));
  EXPECT_EQ(shuffle_copy(1), shuffle_copy(1));
  EXPECT_NE(shuffle_copy(1), shuffle_copy(2));
}

}  // namespace
}  // namespace kinema
