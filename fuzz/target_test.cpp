#include "fuzz/target.h"

#include <gtest/gtest.h>

namespace kinema::fuzz {
namespace {

class FuzzTarget : public testing::TestWithParam<std::size_t> {};

// A rejected seed leaves the code after the failed check unfuzzed.
TEST_P(FuzzTarget, AcceptsItsSeeds) {
  const Target& target = *kTargets[GetParam()];
  const std::vector<std::string> seeds = target.make_seeds();
  EXPECT_FALSE(seeds.empty());
  for (const std::string& seed : seeds) EXPECT_NO_THROW(target.read(seed)) << seed;
}

INSTANTIATE_TEST_SUITE_P(Every, FuzzTarget, testing::Range<std::size_t>(0, std::size(kTargets)),
                         [](const auto& test) { return std::string(kTargets[test.param]->name); });

}  // namespace
}  // namespace kinema::fuzz
