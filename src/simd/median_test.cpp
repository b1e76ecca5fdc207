#include "simd/median.h"

#include <algorithm>

#include "simd/testing.h"

namespace kinema::simd {
namespace {

TEST(Median, MatchesMiddleElementOfSortedValues) {
  Random random(1);
  for (const std::size_t count : {1, 2, 3, 16, 37, 500}) {
    for (const double unit : {0.0, 1e-30, 0.37, 1e30}) {
      std::vector<float> values(count);
      for (float& value : values) value = static_cast<float>(unit * random.sample_index(count));
      std::vector<float> sorted = values;
      std::ranges::sort(sorted);
      run_on_all_targets([&] { EXPECT_EQ(compute_median(values), sorted[(count - 1) / 2]); });
    }
  }
}

}  // namespace
}  // namespace kinema::simd
