#include "dataset/folds.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/property.h"
#include "dataset/clip_partition.h"
#include "dataset/splits.h"
#include "dataset/testing.h"

namespace kinema {
namespace {

void add_clips(Dataset& data, const std::string& label, const std::string& group, int clip_count) {
  for (int added = 0; added < clip_count; ++added) {
    Clip clip;
    clip.path = std::to_string(data.clips.size());
    clip.labels = {label};
    clip.group = group;
    data.clips.push_back(clip);
  }
  if (!group.empty()) data.grouping.source = Grouping::Source::kColumn;
  data = data.select_subset(complement_clip_indices(data, {}));
}

Dataset make_grouped_dataset(int group_count) {
  Dataset data;
  for (int group = 0; group < group_count; ++group) {
    for (const char* label : {"run", "sit"}) add_clips(data, label, std::to_string(group), 1);
  }
  return data;
}

Dataset make_ungrouped_dataset(int run_count, int sit_count) {
  Dataset data;
  add_clips(data, "run", "", run_count);
  add_clips(data, "sit", "", sit_count);
  return data;
}

std::string summarize_plan(const Dataset& data, const EvaluateOptions& options = {}) {
  const FoldPlan plan = plan_folds(data, options, 0);
  return fmt::format("{} {}", get_protocol_name(plan.protocol), plan.folds.size());
}

TEST(Folds, DefaultToStrictestApplicableProtocol) {
  EXPECT_EQ(summarize_plan(make_grouped_dataset(10)), "leave-one-group-out 10");
  EXPECT_EQ(summarize_plan(make_grouped_dataset(10), {{}, 3}), "group-folds 3");
  EXPECT_EQ(summarize_plan(make_ungrouped_dataset(2, 2)), "stratified-folds 4");
  EXPECT_THAT(plan_folds(make_ungrouped_dataset(9, 9), {}, 0).description,
              testing::HasSubstr("leak"));

  Dataset data = make_grouped_dataset(11);
  EXPECT_EQ(summarize_plan(data), "group-folds 5");
  data.grouping.groups_are_persons = true;
  EXPECT_EQ(summarize_plan(data), "leave-one-group-out 11");
  data.clips[0].split = Split::kTest;
  EXPECT_EQ(summarize_plan(data), "split 1");
  EXPECT_EQ(summarize_plan(data, {parse_protocol("group-folds"), {}}), "group-folds 5");
}

TEST(Folds, RejectInfeasibleProtocolsAndOptions) {
  EXPECT_THAT([] { summarize_plan(make_ungrouped_dataset(5, 0)); },
              throws_error_with("only class", "'run'"));
  EXPECT_THAT([] { summarize_plan(make_ungrouped_dataset(5, 1)); },
              throws_error_with("two videos", "'sit'"));
  EXPECT_THAT(
      [] {
        summarize_plan(make_ungrouped_dataset(5, 5), {Protocol::kGroupFolds, {}});
      },
      throws_parameter_error("group_by"));
  EXPECT_THAT(
      [] {
        summarize_plan(make_grouped_dataset(3), {{}, 4});
      },
      throws_parameter_error("folds", "is 4", "2 to 3"));
  EXPECT_THAT(
      [] {
        summarize_plan(make_grouped_dataset(3), {Protocol::kSplit, {}});
      },
      throws_error_with("'split' needs"));
  EXPECT_THAT(
      [] {
        summarize_plan(make_grouped_dataset(3), {Protocol::kLeaveOneGroupOut, 2});
      },
      throws_parameter_error("folds"));
  EXPECT_THAT([] { parse_protocol("loo"); }, throws_error_with("'loo'", "'group-folds'"));

  Dataset data = make_grouped_dataset(3);
  add_clips(data, "hop", "1", 4);
  EXPECT_THAT([&] { summarize_plan(data); }, throws_error_with("two groups", "'hop'"));
  for (Clip& clip : data.clips) clip.split = clip.group == "1" ? Split::kTest : Split::kTrain;
  EXPECT_THAT([&] { summarize_plan(data); }, throws_error_with("test split only", "'hop'"));
}

TEST(Folds, StratificationBalancesClassesAndDependsOnSeed) {
  const Dataset data = make_ungrouped_dataset(50, 10);
  const FoldPlan plan = plan_folds(data, {}, 1);
  for (const Fold& fold : plan.folds) {
    EXPECT_EQ(fold.test.size(), 12);
    EXPECT_EQ(std::ranges::count_if(fold.test, [](std::size_t clip) { return clip >= 50; }), 2);
  }
  EXPECT_EQ(plan.folds[0].test, plan_folds(data, {}, 1).folds[0].test);
  EXPECT_NE(plan.folds[0].test, plan_folds(data, {}, 2).folds[0].test);
}

TEST(Folds, StratificationKeepsRecordingInOneFold) {
  Dataset data = make_ungrouped_dataset(12, 12);
  for (std::size_t clip = 0; clip < 24; ++clip) data.clips[clip].path = std::to_string(clip / 4);
  const FoldPlan plan = plan_folds(data, {}, 0);
  for (const Fold& fold : plan.folds) {
    const auto paths = collect_clip_field(data.select_subset(fold.test), &Clip::path);
    EXPECT_EQ(paths.size(), 4 * std::set(paths.begin(), paths.end()).size());
  }
}

TEST(Folds, TestEachClipOnceKeepGroupsIntactAndTrainOnEveryClass) {
  EXPECT_TRUE(check_property([] {
    Dataset data;
    const int group_count = *rc::gen::inRange(5, 15);
    for (const char* label : {"hop", "run", "sit", "wave"}) {
      const int first_group = *rc::gen::inRange(0, group_count);
      for (int step = *rc::gen::inRange(label[0] == 'h' ? 5 : 2, group_count + 1); step > 0;
           --step) {
        add_clips(data, label, std::to_string((first_group + step) % group_count),
                  *rc::gen::inRange(1, 6));
      }
    }
    const FoldPlan plan = plan_folds(data, {Protocol::kGroupFolds, {}}, *rc::gen::inRange(0, 99));
    std::multiset<std::size_t> test_indices;
    std::map<std::string, std::string> fold_by_group;
    for (const Fold& fold : plan.folds) {
      RC_ASSERT(!fold.test.empty());
      RC_ASSERT(data.select_subset(complement_clip_indices(data, fold.test)).classes ==
                data.classes);
      for (const std::size_t clip : fold.test) {
        test_indices.insert(clip);
        RC_ASSERT(fold_by_group.emplace(data.clips[clip].group, fold.name).first->second ==
                  fold.name);
      }
    }
    RC_ASSERT(std::vector(test_indices.begin(), test_indices.end()) ==
              complement_clip_indices(data, {}));
  }));
}

TEST(RepeatedSplits, SampleTestFractionOfEachClassAndDependOnSeed) {
  const Dataset data = make_ungrouped_dataset(40, 10);
  const EvaluateOptions options{{}, {}, 4, 0.2};
  const FoldPlan plan = plan_folds(data, options, 0);
  EXPECT_EQ(summarize_plan(data, options), "repeated-splits 4");
  for (const Fold& fold : plan.folds) {
    EXPECT_EQ(count_classes(data, fold.test), (ClassCounts{{"run", 8}, {"sit", 2}}));
  }
  EXPECT_NE(plan.folds[0].test, plan.folds[1].test);
  EXPECT_EQ(plan.folds[0].test, plan_folds(data, options, 0).folds[0].test);
  EXPECT_NE(plan.folds[0].test, plan_folds(data, options, 1).folds[0].test);
  EXPECT_EQ(
      plan_folds(make_grouped_dataset(10), {Protocol::kRepeatedSplits, {}}, 0).folds[9].test.size(),
      6);

  EXPECT_THAT(
      [&] {
        summarize_plan(data, {{}, {}, 2, 1.0});
      },
      throws_parameter_error("test_share"));
  EXPECT_THAT(
      [&] {
        summarize_plan(data, {{}, 2, 2});
      },
      throws_parameter_error("folds", "does not apply"));
}

TEST(RepeatedSplits, KeepGroupsIntactAndTrainOnEveryClassAtAnyFraction) {
  EXPECT_TRUE(check_property([] {
    Dataset data;
    for (const char* label : {"hop", "run", "sit"}) {
      const int first_group = *rc::gen::inRange(0, 6);
      for (int step = *rc::gen::inRange(2, 6); step > 0; --step) {
        add_clips(data, label, std::to_string(first_group + step), *rc::gen::inRange(1, 4));
      }
    }
    const double test_fraction = *rc::gen::inRange(1, 100) / 100.0;
    for (const Fold& fold : plan_folds(data, {{}, {}, 3, test_fraction}, 0).folds) {
      RC_ASSERT(!fold.test.empty());
      const Dataset training_set = data.select_subset(fold.train);
      RC_ASSERT(training_set.classes == data.classes);
      for (const std::size_t clip : fold.test) {
        RC_ASSERT(std::ranges::count(training_set.clips, data.clips[clip].group, &Clip::group) ==
                  0);
      }
    }
  }));
}

}  // namespace
}  // namespace kinema
