#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/property.h"
#include "dataset/testing.h"
#include "dataset/text.h"
#include "kinema/scan_files.h"
#include "store/testing.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;
using Status = Event::Status;

class Writers : public testing::Test {
 protected:
  static void replay_scan(ScanWriter& writer, const std::vector<Event>& input_events) {
    for (const Event& event : input_events) writer.event(event);
    writer.moment({0, 0.48, {0.25F, 1, 0}});
    writer.finish({4000, {{7, 8, "walk", 0.5}}});
  }

  fs::path write_events(const std::string& name, const std::vector<Event>& input_events) {
    replay_scan(*open_events(directory / name, infer_event_format(name), subject), input_events);
    return directory / name;
  }

  TestDatasetDirectory directory = {"v/day 1 #5 100%.mp4", "out/.keep"};
  const ScanMetadata subject = {{"=1+1", "walk", "never"}, directory / "v/day 1 #5 100%.mp4"};
  const std::vector<Event> events = {{1, 1.5, "walk", 0.6, Status::kProvisional},
                                     {2, 3.0004, "=1+1", 0.75},
                                     {0.5, 3725.25, "walk", 0.912345},
                                     {3800, 3801, "walk", 0.5, Status::kWithdrawn},
                                     {3900, 3901, "walk", 1}};
};

TEST_F(Writers, CsvHasFinalEventsAndRelativeVideoPath) {
  EXPECT_EQ(read_text(write_events("out/e.csv", events)),
            "start,end,label,score,path\n"
            "2.000,3.000,'=1+1,0.7500,../v/day 1 #5 100%.mp4\n"
            "0.500,3725.250,walk,0.9123,../v/day 1 #5 100%.mp4\n"
            "3900.000,3901.000,walk,1.0000,../v/day 1 #5 100%.mp4\n");
  EXPECT_EQ(read_text(write_events("none.TSV", {})), "start\tend\tlabel\tscore\tpath\n");
}

TEST_F(Writers, GapIsAnUnobservedEventWithoutScore) {
  const auto write_gap = [&](const std::string& name) {
    const auto writer = open_events(directory / name, infer_event_format(name), {});
    writer->gap({1, 2.5});
    writer->finish({});
    return read_text(directory / name);
  };
  EXPECT_EQ(write_gap("e.csv"), "start,end,label,score\n1.000,2.500,unobserved,\n");
  EXPECT_EQ(write_gap("e.jsonl"),
            R"({"start":1.0,"end":2.5,"label":"unobserved","score":null,"status":"final"})"
            "\n");
  EXPECT_EQ(write_gap("e.vtt"), "WEBVTT\n\n00:00:01.000 --> 00:00:02.500\nunobserved\n");

  fs::create_directory(directory / "journal");
  open_journal(directory / "journal/e.eaf")->gap({1, 2.5});
  EXPECT_EQ(read_text(*fs::directory_iterator(directory / "journal")), write_gap("e.csv"));
}

TEST_F(Writers, JsonLinesIncludeEveryStatus) {
  EXPECT_EQ(read_text(write_events("e.jsonl", {events[0], events[2], events[3]})),
            R"({"start":1.0,"end":1.5,"label":"walk","score":0.6,"status":"provisional"}
{"start":0.5,"end":3725.25,"label":"walk","score":0.9123,"status":"final"}
{"start":3800.0,"end":3801.0,"label":"walk","score":0.5,"status":"withdrawn"}
)");
}

TEST_F(Writers, WebVttCuesAreSortedAndEscaped) {
  EXPECT_EQ(read_text(write_events("e.vtt", {{2, 3, "<b> --> &", 1}, events[2]})),
            "WEBVTT\n\n00:00:00.500 --> 01:02:05.250\nwalk\n\n"
            "00:00:02.000 --> 00:00:03.000\n&lt;b&gt; --&gt; &amp;\n");
}

TEST_F(Writers, WriteScoresSummaryAndUncertainSegmentsAsCsv) {
  const fs::path file = directory / "table.csv";
  replay_scan(*open_scores(file, subject), events);
  EXPECT_EQ(read_text(file), "start,end,'=1+1,walk,never\n0.000,0.480,0.2500,1.0000,0.0000\n");
  replay_scan(*open_summary(file, subject), events);
  EXPECT_EQ(read_text(file),
            "label,count,total_time,latency\n'=1+1,1,1.000,2.000\nwalk,2,3725.750,0.500\nnever,0,0."
            "000,\n");
  replay_scan(*open_uncertain_segments(file), events);
  EXPECT_EQ(read_text(file), "start,end,label,score\n7.000,8.000,walk,0.5000\n");
}

TEST_F(Writers, LabelsRoundTripThroughCsvAndElan) {
  const auto fragments = rc::gen::element<std::string>("=", "'", "\"", ",", ";", "-", "@", "<", "&",
                                                       "é", "a b", "]]>");
  EXPECT_TRUE(check_property([&] {
    std::string label;
    for (const auto& fragment : *rc::gen::nonEmpty(
             rc::gen::resize(5, rc::gen::container<std::vector<std::string>>(fragments)))) {
      label += fragment;
    }
    for (const char* name : {"out/e.csv", "e.tsv", "out/e.eaf", "out/e.boris"}) {
      const Dataset data = load_dataset(write_events(name, {{1.25, 2, label, 1}, events[4]}));
      RC_ASSERT(data.clips.front().labels == std::vector{label});
      RC_ASSERT(data.clips.front().interval == (ClipInterval{1.25, 2}));
      RC_ASSERT(fs::equivalent(data.clips.front().path, subject.video));
    }
  }));
}

TEST_F(Writers, ElanLinksVideoVerbatim) {
  EXPECT_THAT(read_text(write_events("e.eaf", events)),
              testing::HasSubstr(R"(RELATIVE_MEDIA_URL="./v/day 1 #5 100%.mp4")"));
}

TEST_F(Writers, GapsAndAdjacentEventsRoundTripThroughElanAndBoris) {
  for (const char* name : {"out/e.eaf", "out/e.boris"}) {
    const fs::path file = directory / name;
    const auto writer = open_events(file, infer_event_format(file), {{"007", "NA"}, subject.video});
    writer->event({1, 2, "007", 1});
    writer->event({2, 3, "007", 1});
    writer->gap({4, 6});
    writer->event({90, 91, "NA", 1});
    writer->finish({});
    const Dataset data = load_dataset(file);
    EXPECT_THAT(format_clips(data.clips),
                testing::ElementsAre(testing::EndsWith(" 1-2 007"), testing::EndsWith(" 2-3 007"),
                                     testing::EndsWith(" 90-91 NA")));
    // A scan has every event, so its few events are not picked examples.
    EXPECT_THAT(format_clips(data.recordings),
                testing::ElementsAre(testing::EndsWith(" 1-4"), testing::EndsWith(" 6-91")));
  }
}

TEST_F(Writers, UnfinishedWriteKeepsExistingFile) {
  for (const char* name : {"e.csv", "e.jsonl", "e.eaf", "e.boris", "e.vtt"}) {
    const TemporaryDirectory output_directory;
    open_events(write_earlier_output(output_directory / name), infer_event_format(name), subject)
        ->event(events[1]);
    EXPECT_EQ(read_text(output_directory / name), "old\n");
    EXPECT_EQ(std::distance(fs::directory_iterator(output_directory.path()), {}), 1);
  }
}

TEST_F(Writers, FlushEachEventToPipe) {
  ASSERT_EQ(mkfifo((directory / "pipe").c_str(), 0600), 0);
  const int pipe_descriptor = open((directory / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  const auto writer = open_events(directory / "pipe", EventFormat::kCsv, {});
  writer->event(events[4]);
  std::string text(100, '\0');
  text.resize(std::max<ssize_t>(read(pipe_descriptor, text.data(), text.size()), 0));
  close(pipe_descriptor);
  EXPECT_EQ(text, "start,end,label,score\n3900.000,3901.000,walk,1.0000\n");
}

TEST_F(Writers, RejectUnsupportedFormatsAndTimes) {
  EXPECT_THAT([] { infer_event_format("e.json"); }, throws_error_with("e.json", ".jsonl"));
  EXPECT_THAT([] { parse_event_format("xml"); }, throws_error_with("'xml'", "elan"));
  EXPECT_THAT([] { infer_event_format("e.xlsx"); }, throws_error_with(".boris"));
  EXPECT_THAT(
      [&] {
        write_events("e.eaf", {{1.7e9, 1.8e9, "walk", 1}});
      },
      throws_error_with("49 days"));
}

}  // namespace
}  // namespace kinema
