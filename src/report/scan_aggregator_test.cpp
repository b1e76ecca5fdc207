#include "report/scan_aggregator.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "report/timeline.h"

namespace kinema::report {
namespace {

TEST(ScanAggregator, KeepsShortScanExactWithNonzeroOrigin) {
  ScanAggregator aggregator({"a", "b"});
  aggregator.moment({1000, 1000.5, {0.25F, 1}});
  aggregator.event({1000, 1001, "b", 0.9, Event::Status::kProvisional});
  aggregator.event({1000, 1002, "b", 0.75});
  aggregator.event({1002.5, 1003, "b", 0.875});
  EXPECT_TRUE(aggregator.timelines()[0].segments.empty());
  EXPECT_EQ(aggregator.timelines()[0].bins[0].max_score, 0.25);
  EXPECT_EQ(aggregator.timelines()[1].segments.size(), 2U);
  EXPECT_EQ(aggregator.timelines()[1].top_events,
            (std::vector<Event>{{2.5, 3, "b", 0.875}, {0, 2, "b", 0.75}}));
}

TEST(ScanAggregator, BoundsGapsAndStartsAtALeadingGap) {
  ScanAggregator aggregator({"a"});
  for (int index = 0; index < 1000; ++index) {
    aggregator.gap({100.0 + 2 * index, 101.0 + 2 * index});
    aggregator.moment({101.0 + 2 * index, 102.0 + 2 * index, {0.5F}});
  }
  EXPECT_EQ(aggregator.origin_seconds(), 100);
  EXPECT_LE(aggregator.gaps().size(), ScanAggregator::kMaxSegmentCount);
  EXPECT_EQ(aggregator.gaps().back().end, 1999);
}

TEST(ScanAggregator, BoundsMemoryAndPreservesTotalsFor24Hours) {
  constexpr int kDurationSeconds = 86'400;
  ScanAggregator aggregator({"a"});
  for (int second = 0; second < kDurationSeconds; ++second) {
    const float score = second == 50'000 ? 1 : 0.5;
    aggregator.moment({1.0 * second, second + 1.0, {score}});
    aggregator.event({1.0 * second, second + 0.25, "a", score});
  }
  const ScanAggregator::ClassTimeline& timeline = aggregator.timelines()[0];
  EXPECT_LE(timeline.bins.size(), ScanAggregator::kMaxBinCount);
  EXPECT_LE(timeline.segments.size(), ScanAggregator::kMaxSegmentCount);
  EXPECT_GE(timeline.segments.size(), ScanAggregator::kMaxSegmentCount / 4);
  EXPECT_EQ(aggregator.first_events().size(), ScanAggregator::kMaxFirstEvents);
  EXPECT_EQ(timeline.top_events.size(), ScanAggregator::kMaxTopEvents);
  EXPECT_EQ(timeline.top_events[0].start, 50'000);
  EXPECT_EQ(timeline.bins.at(50'000 / aggregator.bin_seconds()).max_score, 1);

  double event_count = 0;
  double event_seconds = 0;
  for (const ScanAggregator::MergedSegment& segment : timeline.segments) {
    event_count += segment.event_count;
    event_seconds += segment.event_seconds;
  }
  EXPECT_EQ(event_count, kDurationSeconds);
  EXPECT_EQ(event_seconds, kDurationSeconds / 4);
  EXPECT_LT(make_timeline_section(aggregator, kDurationSeconds).to_html().size(), 100'000U);
}

}  // namespace
}  // namespace kinema::report
