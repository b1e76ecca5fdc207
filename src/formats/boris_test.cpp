#include "dataset/testing.h"
#include "video/writer.h"

namespace kinema {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;

void write_video(const std::filesystem::path& path, int seconds) {
  const std::vector<std::uint8_t> grey(256, 128);
  VideoWriter writer(path, {16, 16}, 1, PixelFormat::kGrey);
  for (int frame = 0; frame < seconds; ++frame) writer.write({grey.data(), {16, 16}, 16});
  writer.finish();
}

/// One observation of a 10 s video followed by a 20 s video, with the header of each layout.
class Boris : public testing::Test {
 protected:
  Boris() {
    write_video(directory / "a.mp4", 10);
    write_video(directory / "b.mp4", 20);
  }

  std::vector<std::string> read_clips(const std::string& text) {
    return format_clips(directory.load_manifest(text).clips);
  }

  TestDatasetDirectory directory = {};
  const std::vector<std::string> expected_events = {"a.mp4 1-2.5 groom", "a.mp4 8-10 rear",
                                                    "b.mp4 0-2.1 rear", "b.mp4 4.5-5.5 nod"};
  const std::string old_aggregated_header =
      "Observation id\tMedia file\tTotal length\tFPS\tSubject\tBehavior\tBehavior type\tStart "
      "(s)\tStop (s)\tDuration (s)\r\n";
  const std::string old_tabular_header =
      "Time,Media file path,Total length,FPS,Subject,Behavior,Modifier 1,Status\n";
  const std::string aggregated_header =
      "Observation id,Observation type,Source,Time offset (s),Media duration (s),FPS "
      "(frame/s),Subject,"
      "Behavior,Behavior type,Start (s),Stop (s),Duration (s),Media file name,Image index start\n";
};

TEST_F(Boris, OldAggregatedTimesAreCumulativeAcrossVideos) {
  EXPECT_THAT(
      read_clips(
          old_aggregated_header +
          "o\tC:\\study\\b.mp4\t30.0\t1\tNo focal subject\tnod\tPOINT\t15.000\t15.000\tNA\r\n"
          "o\tC:\\study\\a.mp4\t30.0\t1\tNo focal subject\tgroom\tSTATE\t1.000\t2.500\t1.5\r\n"
          "o\tC:\\study\\a.mp4\t30.0\t1\tNo focal subject\trear\tSTATE\t8.000\t12.100\t4.1\r\n"),
      ElementsAreArray(expected_events));
}

TEST_F(Boris, RejectsOldAggregatedTimesIfUnlistedVideoMayPrecede) {
  EXPECT_THAT(
      [&] { read_clips(old_aggregated_header + "o\tb.mp4\t30.0\t1\t\tnod\tSTATE\t15\t16\t1\n"); },
      throws_error_with("csv:2", "10.0 s of video", "tabular"));
  EXPECT_THAT(read_clips(old_aggregated_header + "o\ta.mp4\t30.0\t1\t\tnod\tSTATE\t5\t6\t1\n"),
              ElementsAre("a.mp4 5-6 nod"));
}

TEST_F(Boris, ReadsOldTabularVideosAndOffsetFromPreamble) {
  EXPECT_THAT(
      read_clips(
          "Observation id,o,,\nMedia file(s),,\nPlayer #1,a.mp4,\nPlayer #1,b.mp4,\nPlayer "
          "#2,side.mp4\n"
          "Description,\"a 5\"\" cage\"\nTime offset (s),-5.0,\n,,\n" +
          old_tabular_header +
          "-4,a.mp4,30,1,,groom,,START\n-2.5,a.mp4,30,1,,groom,,STOP\n3,a.mp4,30,1,,rear,,START\n"
          "10,b.mp4,30,1,,nod,,POINT\n7.1,b.mp4,30,1,,rear,,STOP\n"),
      ElementsAreArray(expected_events));
}

TEST_F(Boris, ReadsVideosAndDurationsFromCurrentLayouts) {
  directory.write_file("a.mp4", "");
  const std::string observation_fields =
      "o,Media file(s),player #1:/old/a.mp4;/old/b.mp4|player "
      "#2:side.mp4,100,10.000;20.000|30.000,NA,m1,";
  EXPECT_THAT(read_clips(aggregated_header + observation_fields +
                         "groom,STATE,101,102.5,1.5,/old/a.mp4,NA\n" + observation_fields +
                         "rear,STATE,108,112.1,4.1,Not found,NA\n" + observation_fields +
                         "nod,POINT,115,NA,NA,/old/b.mp4,NA\n" +
                         "field,Live observation,NA,0,NA,NA,m1,nod,POINT,3,3,NA,NA,NA\n"),
              ElementsAreArray(expected_events));
  EXPECT_THAT(directory.observer.warnings,
              Contains(HasSubstr("have no video and are skipped: 'field'")));

  std::string tabular =
      "Observation id,Observation type,Source,Time offset (s),Media duration "
      "(s),FPS,Subject,Behavior,"
      "Behavior type,Time,Media file name\n";
  for (const char* row : {"groom,START,101", "groom,STOP,102.5", "rear,START,108",
                          "rear,STOP,112.1", "nod,POINT,115"}) {
    tabular += observation_fields + row + ",NA\n";
  }
  const Dataset data = directory.load_manifest(tabular);
  EXPECT_THAT(format_clips(data.clips), ElementsAreArray(expected_events));
  EXPECT_THAT(collect_clip_field(data, &Clip::group), testing::Each("a.mp4"));
}

TEST_F(Boris, ReadsSourceListsOfVersion8_9) {
  for (const char* source :
       {"a.mp4;b.mp4", "player #1: a.mp4; b.mp4; ", "player #1: a.mp4; b.mp4; player #2: c.mp4; ",
        "player #1: a.mp4;b.mp4 player #2: c.mp4"}) {
    EXPECT_THAT(read_clips(fmt::format(
                    "Observation type,Source,Behavior,Behavior type,Time,Media file name\n"
                    "Media file(s),{},nod,POINT,15,b.mp4\n",
                    source)),
                ElementsAre("b.mp4 4.5-5.5 nod"))
        << source;
  }
}

TEST_F(Boris, RejectsWrongDurationAndUnixTimes) {
  const std::string fields = aggregated_header + "o,Media file,player #1:a.mp4,0,";
  EXPECT_THAT([&] { read_clips(fields + "20,1,,run,STATE,1,2\n"); },
              throws_error_with("20 s for a.mp4", "lasts 10 s"));
  EXPECT_THAT([&] { read_clips(fields + "10,1,,run,STATE,1767261601,1767261602\n"); },
              throws_error_with("Unix time", ".boris"));
}

class BorisProject : public Boris {
 protected:
  std::vector<std::string> read_project(const std::string& observation) {
    const std::string text = R"({"behaviors_conf": {"0": {"code": "groom", "type": "State event"},
        "1": {"code": "rear", "type": "State event with coding map"}, "2": {"code": "nod", "type": "Point event"}},
        "observations": {"NaN": {"type": "IMAGES", "events": [[NaN, "", "nod", "", ""]]},
        "o": {"type": "MEDIA", "file": {"1": ["D:/study/a.mp4", "b.mp4"], "2": ["side.mp4"]}, )" +
                             observation + "}}}";
    return format_clips(load_dataset(directory.write_file("study.boris", text)).clips);
  }
};

TEST_F(BorisProject, SubtractsOffsetAndSplitsEventsAcrossVideos) {
  EXPECT_THAT(
      read_project(
          R"("time offset": 5, "events": [[6, "", "groom", "", ""], [7.5, "", "groom", "", ""],
      [17.1, "", "rear", "", ""], [13, "", "rear", "", ""], [20, "", "nod", "", "", 15]])"),
      ElementsAreArray(expected_events));
}

TEST_F(BorisProject, SubtractsCreationTimeOfEachVideo) {
  EXPECT_THAT(read_project(R"("media_creation_date_as_offset": true,
      "media_info": {"media_creation_time": {"D:/study/a.mp4": 1700000000, "b.mp4": 1700000500}},
      "events": [[1700000001, "", "groom", "", ""], [1700000002.5, "", "groom", "", ""],
      [1700000008, "", "rear", "", ""], [1700000512.1, "", "rear", "", ""], [1700000515, "", "nod", "", ""]])"),
              ElementsAreArray(expected_events));
}

TEST_F(BorisProject, ReportsInvalidEventsAndJson) {
  EXPECT_THAT(
      [&] { read_project(R"("events": [[1, "", "groom", "", ""], [2, "", "hop", "", ""]])"); },
      throws_error_with("observation 'o'", "'groom' has a START with no STOP", "'hop' at 2 s"));
  for (const char* observation : {R"("events": [[1]])", R"("events": [)", R"("date": "")"})
    EXPECT_THAT([&] { read_project(observation); },
                throws_error_with("study.boris: is not a valid"));
}

TEST_F(Boris, PairsStartsAndStopsByModifierAndTime) {
  EXPECT_THAT(read_clips(old_tabular_header +
                         "1,a.mp4,10,1,,lick,paw,START\n2,a.mp4,10,1,,lick,tail,START\n"
                         "3,a.mp4,10,1,,lick,paw,START\n3,a.mp4,10,1,,lick,paw,STOP\n"
                         "4,a.mp4,10,1,,lick,tail,STOP\n5,a.mp4,10,1,,lick,paw,STOP\n"),
              ElementsAre("a.mp4 1-3 lick", "a.mp4 2-4 lick", "a.mp4 3-5 lick"));
}

TEST_F(Boris, PairsLabelsInDifferentUnicodeForms) {
  EXPECT_THAT(
      read_clips(old_tabular_header + "1,a.mp4,10,1,,\u00E9,,START\n2,a.mp4,10,1,,e\u0301,,STOP\n"),
      ElementsAre("a.mp4 1-2 \u00E9"));
}

TEST_F(Boris, ReportsAllErrorsWithLineNumbers) {
  EXPECT_THAT(
      [&] {
        read_clips(
            old_tabular_header +
            "1,gone.mp4,10,1,,nod,,POINT\n2,gone.mp4,10,1,,run,,START\n3,gone.mp4,10,1,,sit,,STOP\n"
            "NA,gone.mp4,10,1,,nod,,POINT\n5,gone.mp4,10,1,,,,POINT\n");
      },
      throws_error_with("5 errors", "csv:2: the video 'gone.mp4'",
                        "csv:3: 'run' has a START with no STOP", "csv:4: 'sit' has a STOP",
                        "csv:5: 'time' is 'NA'", "csv:6: the behavior is empty"));
}

TEST_F(Boris, AllowsUserVariablesNamedLikeStandardColumns) {
  const std::string rows =
      "Source,Time offset (s),source,time,subject,Subject,Behavior,Behavior type,Time\n"
      "player #1:a.mp4,1,wild,noon,yes,m1,run,START,2\n";
  EXPECT_THAT(read_clips(rows + "player #1:a.mp4,1.0,wild,noon,no,m1,run,STOP,3\n"),
              ElementsAre("a.mp4 1-2 run"));
  EXPECT_THAT([&] { read_clips(rows + "player #1:a.mp4,,wild,noon,no,m1,run,STOP,3\n"); },
              throws_error_with("csv:3: the time offset differs"));
}

TEST_F(Boris, DistinguishesVideosWithSameFileName) {
  const std::string rows =
      aggregated_header +
      "1,Media file,player #1:D:/cage1/a.mp4,0,10,1,,run,STATE,1,2,1,D:/cage1/a.mp4,NA\n"
      "2,Media file,player #1:D:/cage2/a.mp4,0,10,1,,sit,STATE,1,2,1,D:/cage2/a.mp4,NA\n";
  EXPECT_THAT([&] { read_clips(rows); }, throws_error_with("both resolve to"));
  directory.write_file("cage1/a.mp4", "");
  directory.write_file("cage2/a.mp4", "");
  EXPECT_THAT(read_clips(rows), ElementsAre("cage1/a.mp4 1-2 run", "cage2/a.mp4 1-2 sit"));
}

TEST_F(Boris, GapBetweenObservationsIsNotAnnotated) {
  const std::string observation_fields = ",Media file,player #1:b.mp4,0,20,1,,run,STATE,";
  directory.write_file("early.csv", aggregated_header + "1" + observation_fields + "1,2\n1" +
                                        observation_fields + "3,4\n");
  directory.write_file("late.TSV",
                       old_aggregated_header + "1\tb.mp4\t20\t1\t\tsit\tSTATE\t15\t16\n");
  directory.write_file("weights.csv", "animal,grams\nM\xE4use,20\n");
  const Dataset data = directory.load();
  EXPECT_THAT(data.description, HasSubstr("2 BORIS exports"));
  EXPECT_THAT(format_clips(data.recordings), ElementsAre("b.mp4 1-4", "b.mp4 15-16"));
}

TEST(BorisSampleExports, LoadWithExpectedEvents) {
  const char* data_directory = std::getenv("KINEMA_DATA");  // NOLINT(concurrency-mt-unsafe)
  const auto root = std::filesystem::path(data_directory ? data_directory : "../shared/data") /
                    "annotations/boris";
  if (!std::filesystem::exists(root)) GTEST_SKIP() << "no BORIS exports in " << root;
  TestDatasetDirectory directory = {};
  write_video(directory / "video_test_25fps_180s.mp4", 180);
  write_video(directory / "video_test_25fps_360s.mp4", 360);
  const auto read_export = [&](const char* name, const char* subject) {
    std::filesystem::copy(root / name, directory / name);
    return format_clips(load_dataset(directory / name, {.subjects = {subject}}).clips);
  };
  EXPECT_THAT(read_export("aggregated_events_test_full_1.tsv", "all"),
              testing::AllOf(testing::SizeIs(18), Contains("video_test_25fps_180s.mp4 1.8-8.125 s"),
                             Contains("video_test_25fps_360s.mp4 47.765-73.49 s")));
  EXPECT_THAT(read_export("events_tabular.csv", "subject2"),
              ElementsAre("video_test_25fps_360s.mp4 38.425-46.1 s"));
  EXPECT_EQ(read_export("events_tabular.tsv", "subject1").size(), 3);
  std::filesystem::copy(root / "test.boris", directory / "test.boris");
  EXPECT_THAT(format_clips(load_dataset(directory / "test.boris",
                                        {.keep_missing = true, .subjects = {"subject2"}})
                               .clips),
              Contains("video_test_25fps_360s.mp4 38.425-46.1 s"));
}

TEST_F(Boris, RejectsObservationWhoseFirstEventHasNoVideo) {
  EXPECT_THAT(
      [&] {
        read_clips("Source,Behavior,Start (s),Stop (s)\nplayer #1:a.mp4,groom,5,6\n,rear,1,2\n");
      },
      throws_error_with("csv:3", "names no video"));
}

}  // namespace
}  // namespace kinema
