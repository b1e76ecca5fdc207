#include "temporal/window_plan.h"

#include <set>

#include "core/testing.h"

namespace kinema {
namespace {

using testing::ElementsAre;

constexpr WindowGrid kGrid{0.25, 2, 0};

AnnotatedVideo make_moving_video(double seconds, std::vector<AnnotatedSegment> segments) {
  return {std::move(segments), std::vector<std::uint32_t>(kGrid.find_first_step(seconds), 50)};
}

WindowPlan plan_test_windows(const AnnotatedVideo& video, std::size_t class_count) {
  return plan_windows({&video, 1}, kGrid, {class_count, 300, false});
}

std::ptrdiff_t count_examples_with_classes(const WindowPlan& plan,
                                           const std::vector<int>& classes) {
  return std::ranges::count(plan.examples, classes, &TrainingExample::labels);
}

TEST(WindowPlan, KeepsAllRareClassWindowsAndSubsamplesBackground) {
  const WindowPlan plan = plan_test_windows(
      make_moving_video(36000, {{0, 100, {}}, {100, 105, 0}, {105, 36000, {}}}), 1);

  EXPECT_TRUE(plan.has_background_class);
  EXPECT_EQ(count_examples_with_classes(plan, {0}), 20);
  EXPECT_EQ(count_examples_with_classes(plan, {1}), 280);
  double total_weight = 0;
  for (const WindowPlan::Window& window : plan.windows) total_weight += window.weight;
  EXPECT_NEAR(total_weight, 36000 * 4, 1e-3);
  EXPECT_GT(plan.windows.back().time_step_index, 35000 * 4);
  std::set<int> groups;
  for (const TrainingExample& example : plan.examples) groups.insert(example.group);
  EXPECT_EQ(groups.size(), 10) << "a single recording is split into time ranges for validation";
}

TEST(WindowPlan, ExcludesUnannotatedTimeAndKeepsShortestEvent) {
  const WindowPlan plan =
      plan_test_windows(make_moving_video(60, {{10, 10.01, 0}, {20, 21, 1}}), 2);

  EXPECT_FALSE(plan.has_background_class);
  EXPECT_EQ(plan.windows.size(), 5);
  EXPECT_EQ(count_examples_with_classes(plan, {0}), 1);
}

TEST(WindowPlan, DistinguishesOverlappingClassesFromAnnotationImprecision) {
  EXPECT_FALSE(
      plan_test_windows(make_moving_video(20, {{0, 10.3, 0}, {10, 20, 1}}), 2).overlapping);

  const WindowPlan plan =
      plan_test_windows(make_moving_video(30, {{0, 15, 0}, {10, 20, 1}, {20, 30, {}}}), 2);
  EXPECT_TRUE(plan.overlapping);
  EXPECT_EQ(count_examples_with_classes(plan, {0, 1}), 20);
  EXPECT_EQ(count_examples_with_classes(plan, {}), 40);
}

TEST(WindowPlan, StaticScoresMatchAnnotatedProportions) {
  AnnotatedVideo video = make_moving_video(40, {{0, 10, 0}, {10, 25, 1}, {25, 40, {}}});
  std::fill(video.tube_counts.begin() + 40, video.tube_counts.begin() + 120, 0);
  const WindowPlan plan = plan_test_windows(video, 2);

  EXPECT_THAT(plan.motion_gate.static_scores, ElementsAre(0, 0.75));
  EXPECT_EQ(count_examples_with_classes(plan, {1}), 0);
}

TEST(WindowGrid, MotionPreservesBoundariesAndFillsShortGap) {
  const std::vector<std::size_t> tube_counts = {0, 0, 0, 0, 5, 5, 0, 5, 0, 0, 0, 0};
  std::string motion_pattern;
  for (TimeStepIndex time_step_index = 0; time_step_index < std::ssize(tube_counts);
       ++time_step_index) {
    const auto get_tube_count = [&](TimeStepIndex index) { return tube_counts.at(index); };
    motion_pattern +=
        kGrid.measure_motion(time_step_index, {0, std::ssize(tube_counts)}, get_tube_count) > 0
            ? '#'
            : '.';
  }
  EXPECT_EQ(motion_pattern, "....####....");
}

}  // namespace
}  // namespace kinema
