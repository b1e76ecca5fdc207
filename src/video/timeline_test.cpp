#include "video/timeline.h"

#include "core/testing.h"

namespace kinema {
namespace {

std::vector<double> assign_frame_times(std::initializer_list<std::optional<double>> timestamps) {
  Timeline timeline(0.125);
  std::vector<double> times;
  for (const auto timestamp : timestamps) times.push_back(timeline.assign_frame_time(timestamp));
  return times;
}

TEST(Timeline, OnlyOffsetsValidTimestamps) {
  EXPECT_THAT(assign_frame_times({50, 50.25, 50.375, 55}), testing::ElementsAre(0, 0.25, 0.375, 5));
}

TEST(Timeline, ExtrapolatesMissingTimestampsFromLastInterval) {
  EXPECT_THAT(assign_frame_times({{}, {}, 7, 7.25, {}}),
              testing::ElementsAre(0, 0.125, 0.25, 0.5, 0.75));
}

TEST(Timeline, DuplicateTimestampsAdvanceByOneInterval) {
  EXPECT_THAT(assign_frame_times({0, 0, 0.25, 0.25, 0.5}),
              testing::ElementsAre(0, 0.125, 0.25, 0.375, 0.5));
}

TEST(Timeline, RemovesClockResetsAndPreservesGaps) {
  EXPECT_THAT(assign_frame_times({5, 0, 1, 900, 901}),
              testing::ElementsAre(0, 0.125, 1.125, 900.125, 901.125));
}

TEST(Timeline, PreservesGapsUpToTotalLimit) {
  Timeline timeline(0.125, 0, 100);
  std::vector<double> times;
  for (const double timestamp : {0, 1, 61, 121, 122, 152})
    times.push_back(timeline.assign_frame_time(timestamp));
  EXPECT_THAT(times, testing::ElementsAre(0, 1, 61, 61.125, 62.125, 92.125));
  EXPECT_EQ(timeline.removed_seconds(), 59.875);
}

TEST(Timeline, IgnoresImplausibleFramePeriod) {
  for (const double period : {50.0, 1e9}) {
    Timeline timeline(period, 0, 100);
    for (int frame_index = 0; frame_index < 100; ++frame_index)
      timeline.assign_frame_time(frame_index * period);
    EXPECT_LT(timeline.get_end_time(), 105);
  }
}

}  // namespace
}  // namespace kinema
