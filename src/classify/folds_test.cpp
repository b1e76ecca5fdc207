#include "classify/folds.h"

#include "core/testing.h"

namespace kinema {
namespace {

/// `groups[label]` lists the groups that have a clip of that class, and its mirror image.
bool can_use_mirrors_with_groups(const std::vector<std::vector<int>>& groups, bool is_optional) {
  TrainingSet set{{{}, groups.size()}, {}, {}, is_optional};
  for (int label = 0; label < std::ssize(groups); ++label) {
    for (const int group : groups[label]) {
      for (const bool is_mirrored : {false, true})
        set.examples.push_back({{label}, group, is_mirrored});
    }
  }
  return can_use_mirrors(set, make_validation_folds(set, 0, Observer::get_null_observer()));
}

TEST(Mirroring, AutomaticModeRequiresValidationOfEveryClass) {
  EXPECT_TRUE(can_use_mirrors_with_groups({{0, 1}, {0, 1}}, true));
  EXPECT_FALSE(can_use_mirrors_with_groups({{0}, {0}}, true));
  EXPECT_FALSE(can_use_mirrors_with_groups({{0, 1}, {0, 1}, {1}}, true));
  EXPECT_TRUE(can_use_mirrors_with_groups({{0}, {0}}, false));
}

TEST(SvmOptions, RejectsCostBelowLowerLimit) {
  EXPECT_THAT([] { read_classifier(Settings::parse("cost = 1e-300")); },
              throws_error_with("cost", "at least 1e-6"));
  EXPECT_NO_THROW(read_classifier(Settings::parse("cost = 1e-6")));
}

}  // namespace
}  // namespace kinema
