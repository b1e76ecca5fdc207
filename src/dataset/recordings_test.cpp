#include "core/property.h"
#include "dataset/background.h"
#include "dataset/intervals.h"
#include "dataset/testing.h"

namespace kinema {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kRows = "path,label,start,end\na.mp4,run,2,4\na.mp4,sit,3,5\na.mp4,run,20,30\n";

DatasetOptions make_range_options(std::string_view part) {
  return {.annotated_ranges = AnnotatedRangeSpec::parse(part)};
}

TEST(Recordings, DefaultToRangeFromFirstToLastAnnotation) {
  TestDatasetDirectory directory = {"a.mp4"};
  EXPECT_THAT(format_clips(directory.load_manifest(kRows).recordings), ElementsAre("a.mp4 2-30"));
  EXPECT_THAT(format_clips(directory.load_manifest(kRows, make_range_options("whole")).recordings),
              ElementsAre("a.mp4 0-inf"));
  EXPECT_THAT(directory.load_manifest(kRows, make_range_options("none")).recordings, IsEmpty());
  for (const char* invalid_text : {"all", "5-2", "1-2-3", "-4", "0-5,"}) {
    EXPECT_THAT([&] { AnnotatedRangeSpec::parse(invalid_text); },
                throws_error_with("ranges such as"));
  }
}

TEST(Recordings, OneIntervalInEachVideoIsATrimmedClip) {
  TestDatasetDirectory directory = {"a.mp4", "b.mp4"};
  const std::string rows = "path,label,start,end\na.mp4,fall,2,4\nb.mp4,fall,1,2\n";
  EXPECT_THAT([&] { training_part(directory.load_manifest(rows)); },
              throws_error_with("only class"));
  EXPECT_EQ(
      training_part(directory.load_manifest(rows, make_range_options("whole"))).recordings.size(),
      2);
}

TEST(Recordings, TimeBetweenPickedExamplesIsUnknown) {
  TestDatasetDirectory directory = {"a.mp4", "b.mp4"};
  const std::string rows = "path,label,start,end\na.mp4,run,2,4\na.mp4,sit,60,63\n";
  const Dataset picked = directory.load_manifest(rows);
  EXPECT_THAT(picked.recordings, IsEmpty());
  EXPECT_EQ(picked.description, "a manifest, as picked examples");
  EXPECT_THAT(
      format_clips(directory.load_manifest(rows + "b.mp4,run,0,2\nb.mp4,sit,4,6\n").recordings),
      ElementsAre("a.mp4 2-4", "a.mp4 60-63", "b.mp4 0-6"));
  EXPECT_THAT(format_clips(directory.load_manifest(rows, make_range_options("span")).recordings),
              ElementsAre("a.mp4 2-63"));
}

TEST(Recordings, ManyEventsOrOneClassAreNotPickedExamples) {
  TestDatasetDirectory directory = {"a.mp4"};
  std::string rows = "path,label,start,end\na.mp4,run,0,1\na.mp4,run,299,300\n";
  EXPECT_THAT(format_clips(directory.load_manifest(rows).recordings), ElementsAre("a.mp4 0-300"));
  for (int start = 10; start < 250; start += 10)
    rows += fmt::format("a.mp4,sit,{},{}\n", start, start + 1);
  EXPECT_THAT(format_clips(directory.load_manifest(rows).recordings), ElementsAre("a.mp4 0-300"));
}

TEST(Recordings, UnobservedAndIgnoredTimeIsUnknown) {
  TestDatasetDirectory directory = {"a.mp4"};
  const Dataset data =
      training_part(directory.load_manifest("path,label,start,end\na.mp4,run,0,4\na.mp4,Unobserved,"
                                            "3,5\na.mp4,other,6,9\na.mp4,sit,8,12\n",
                                            {.ignored_labels = {"other"}}));
  EXPECT_THAT(format_clips(data.clips), ElementsAre("a.mp4 0-3 run", "a.mp4 8-12 sit"));
  EXPECT_THAT(format_clips(data.recordings), ElementsAre("a.mp4 0-3", "a.mp4 5-6", "a.mp4 8-12"));
}

TEST(Recordings, SingleClassGetsBackgroundAfterItsLastEvent) {
  TestDatasetDirectory directory = {};
  std::string video = "YUV4MPEG2 W2 H2 F1:1 Cmono\n";
  for (int second = 0; second < 10; ++second) video += "FRAME\ngrey";
  directory.write_file("a.y4m", video);
  directory.write_file("b.y4m", video);
  const Dataset data = directory.load_manifest(
      "path,label,start,end\na.y4m,run,0,4\nb.y4m,run,0,10\n", make_range_options("whole"));
  EXPECT_THAT(format_clips(add_background_class(data).clips),
              ElementsAre("a.y4m 0-4 run", "a.y4m 4-inf background", "b.y4m 0-10 run"));
}

TEST(Recordings, ClipEventsToAnnotatedIntervals) {
  TestDatasetDirectory directory = {"a.mp4"};
  const Dataset data = directory.load_manifest(kRows, make_range_options("0-3.5, 1:00-"));
  EXPECT_THAT(format_clips(data.clips),
              ElementsAre("a.mp4 2-3.5 run", "a.mp4 3-3.5 sit", "a.mp4 60-inf background"));
  EXPECT_THAT(directory.observer.warnings, Contains(HasSubstr("skipped: 'a.mp4, 20 to 30 s")));
}

TEST(Recordings, MarkersOverrideRuleAndAreNotClasses) {
  TestDatasetDirectory directory = {"a.mp4", "b.mp4", "c.mp4"};
  const Dataset data = directory.load_manifest(
      kRows + "a.mp4,Coded,0,10\na.mp4,coded,20,30\nb.mp4,coded,,\nc.mp4,run,1,2\n",
      make_range_options("whole"));
  EXPECT_THAT(format_clips(data.recordings),
              ElementsAre("a.mp4 0-10", "a.mp4 20-30", "b.mp4 0-inf", "c.mp4 0-inf"));
  EXPECT_THAT(data.classes, ElementsAre("background", "run", "sit"));
  EXPECT_EQ(data.description, "a manifest, coded where marked, or else throughout");
}

TEST(Recordings, EventsOfOneSplitAreNotBackgroundInAnother) {
  TestDatasetDirectory directory = {"a.mp4"};
  const std::string rows =
      "path,label,start,end,split\na.mp4,run,0,1,train\na.mp4,run,3,4,train\na.mp4,run,6,7,test\n"
      "a.mp4,run,9,10,train\n";
  const Dataset data = directory.load_manifest(rows);
  EXPECT_THAT(format_clips(training_part(data).recordings), ElementsAre("a.mp4 0-4", "a.mp4 9-10"));
  EXPECT_THAT([&] { directory.load_manifest(rows, make_range_options("whole")); },
              throws_error_with("a.mp4 is divided"));
}

TEST(Recordings, SubsetRemovesIntervalsOfDroppedClips) {
  TestDatasetDirectory directory = {"a.mp4"};
  const std::vector<std::size_t> kept_indices = {0, 2};
  EXPECT_THAT(format_clips(directory.load_manifest(kRows).select_subset(kept_indices).recordings),
              ElementsAre("a.mp4 2-4", "a.mp4 5-30"));
}

TEST(Recordings, PointEventsExpandToWindow) {
  TestDatasetDirectory directory = {"a.mp4"};
  const std::string rows = "path,label,start,end\na.mp4,nod,0.25,0.25\na.mp4,nod,9,9\n";
  EXPECT_THAT(format_clips(directory.load_manifest(rows).clips),
              ElementsAre("a.mp4 0-0.75 nod", "a.mp4 8.5-9.5 nod"));
  EXPECT_EQ(format_clips(directory.load_manifest(rows, {.point_window = 4}).clips).back(),
            "a.mp4 7-11 nod");
}

TEST(Recordings, SubjectsOfOneVideoAreMergedOnlyOnRequest) {
  TestDatasetDirectory directory = {"a.mp4", "b.mp4"};
  const std::string rows =
      "path,label,start,end,subject\na.mp4,run,1,2,ann\na.mp4,sit,3,4,bo\nb.mp4,sit,0,1,bo\n"
      "a.mp4,coded,0,9,\nb.mp4,coded,0,9,\n";
  EXPECT_THAT([&] { directory.load_manifest(rows); },
              throws_parameter_error("subjects", "a.mp4", "'ann', 'bo'", "'all'"));
  const Dataset single_subject = directory.load_manifest(rows, {.subjects = {"ann"}});
  EXPECT_THAT(format_clips(single_subject.clips), ElementsAre("a.mp4 1-2 run"));
  EXPECT_THAT(format_clips(single_subject.recordings), ElementsAre("a.mp4 0-9"));
  EXPECT_EQ(directory.load_manifest(rows, {.subjects = {"all"}}).clips.size(), 3);
  EXPECT_THAT([&] { directory.load_manifest(rows, {.subjects = {"cy"}}); },
              throws_error_with("'cy'", "'ann', 'bo'"));
}

TEST(Intervals, IntersectionAndDifferencePartitionTheInterval) {
  EXPECT_TRUE(check_property([](const std::vector<std::pair<std::uint8_t, std::uint8_t>>& pairs) {
    Intervals input_intervals;
    for (const auto& [start, length] : pairs)
      input_intervals.push_back({start * 1.0, start + length % 9 + 1.0});
    const auto count_containing = [](const Intervals& intervals, double time) {
      return std::ranges::count_if(
          intervals, [&](const auto& one) { return one.start < time && time < one.end; });
    };
    const Intervals intersection = intersect_intervals({20, 200}, merge_intervals(input_intervals));
    const Intervals difference = subtract_intervals({20, 200}, merge_intervals(input_intervals));
    for (int second = 0; second < 270; ++second) {
      const bool is_in_query = second >= 20 && second < 200;
      const bool is_covered = count_containing(input_intervals, second + 0.5) > 0;
      RC_ASSERT(count_containing(intersection, second + 0.5) ==
                (is_in_query && is_covered ? 1 : 0));
      RC_ASSERT(count_containing(difference, second + 0.5) == (is_in_query && !is_covered ? 1 : 0));
    }
  }));
}

TEST(AnnotatedRangeMarkers, AreRejectedIfNoClipResults) {
  TestDatasetDirectory directory{"a.mp4"};
  const DatasetOptions options{.annotated_ranges = AnnotatedRangeSpec::parse("none")};
  EXPECT_THAT([&] { directory.load_manifest("path,label,start,end\na.mp4,coded,0,9\n", options); },
              throws_error_with("clips.csv", "no label but 'coded'"));
  EXPECT_THAT([&] { directory.load_manifest("path,label,start,end\na.mp4,coded,1e20,1e20\n"); },
              throws_error_with("clips.csv", "zero duration"));
}

}  // namespace
}  // namespace kinema
