#include "dataset/testing.h"

namespace kinema {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Manifest, ParsesAllCsvDialectsIdentically) {
  TestDatasetDirectory directory = {"v/a.mp4", "v/b é.mp4"};
  const Dataset expected = directory.load_manifest(
      "path,label,group,split,start,end\nv/a.mp4,café,p1,train,1.5,83.5\nv/b "
      "é.mp4,run,p2,test,,\n");
  EXPECT_THAT(collect_clip_field(expected, &Clip::interval),
              ElementsAre(ClipInterval{1.5, 83.5}, std::nullopt));

  for (const std::string& text : std::vector<std::string>{
           "\uFEFFPath;LABEL;Group;Split;Start;End;;\r\n"
           "v\\a.mp4;café;p1;Training;1,5;1:23,5;;\r\n;;;\r\nv\\b é.mp4;run;p2;TEST\r\n",
           "My study, 2024\r\rend\tstart\tsplit\tgroup\tlabel\tpath\tnotes\r"
           "\t\ttest\tp2\trun\t./v/b e\u0301.mp4\t5\" away\r"
           "00:01:23.500\t0:01.5\ttrain\tp1\tcafe\u0301\tv/../v/a.mp4",
           "\"path\", \"label\" ,group,split,start,end\n\n " + (directory / "v/a.mp4").string() +
               " , \"café\" ,p1\u00A0,train,\"1,5\",\"83,500\"\n\"v/b é.mp4\",run,p2,test,,\n"}) {
    SCOPED_TRACE(text);
    const Dataset data = directory.load_manifest(text);
    EXPECT_EQ(collect_clip_field(data, &Clip::path), collect_clip_field(expected, &Clip::path));
    EXPECT_EQ(collect_clip_field(data, &Clip::labels), collect_clip_field(expected, &Clip::labels));
    EXPECT_EQ(collect_clip_field(data, &Clip::group), collect_clip_field(expected, &Clip::group));
    EXPECT_EQ(collect_clip_field(data, &Clip::split), collect_clip_field(expected, &Clip::split));
    EXPECT_EQ(collect_clip_field(data, &Clip::interval),
              collect_clip_field(expected, &Clip::interval));
  }
}

TEST(Manifest, MergesRowsWithSameInterval) {
  TestDatasetDirectory directory = {"a.mp4"};
  const Dataset data = directory.load_manifest(
      "path,label,start,end\na.mp4,walk,0,2\na.mp4,talk,0,2.0\n./a.mp4,walk,0,2\na.mp4,sit,2,3\n");
  EXPECT_THAT(collect_clip_field(data, &Clip::labels),
              ElementsAre(ElementsAre("talk", "walk"), ElementsAre("sit")));
  EXPECT_THAT(data.clips[0].describe(), testing::MatchesRegex(R"(a.mp4, 0 to 2 s \(.*csv:2\))"));
  EXPECT_THAT(directory.observer.warnings, ElementsAre(HasSubstr("repeated rows")));
}

TEST(Manifest, AllowsOpenEndOnlyIfNoRowHasEnd) {
  TestDatasetDirectory directory = {"a.mp4"};
  const std::string rows = "path,label,start,end\na.mp4,run,2,\n";
  EXPECT_EQ(directory.load_manifest(rows).clips[0].interval, (ClipInterval{2, INFINITY, true}));
  EXPECT_THAT([&] { directory.load_manifest(rows + "a.mp4,sit,0,2\n"); },
              throws_error_with("csv:2: give both"));
}

TEST(Manifest, ReportsAllErrorsWithLineNumbers) {
  TestDatasetDirectory directory = {"a.mp4"};
  const char* text =
      "path,label,group,split,start,end\n"
      "a.mp4,Élan,p1,train,0,1\n"
      "gone.mp4,run,p1,train,0,1\n"
      "a.mp4,,p1,train,1,2\n"
      "a.mp4,run,p1,train,5,3\n"
      "a.mp4,élan,P1,train,6,7\n"
      "a.mp4,run,,later,7,soon\n"
      "a.mp4,run,p2,test,0,1\n"
      "a.mp4,run,p1,train,8.5,\"1,250\"\n";
  EXPECT_THAT([&] { directory.load_manifest(text); },
              throws_error_with("11 errors", "csv:3: '", "gone.mp4", "csv:4: the label is empty",
                                "csv:5: the end (3 s)", "csv:6: the label 'élan'", "'Élan'",
                                "csv:6: the group 'P1'", "csv:7: the group is empty", "'later'",
                                "'soon'", "csv:8: 'a.mp4' is in another split on line 2",
                                "group 'p2' here", "csv:9: the end '1,250' is ambiguous"));
}

TEST(Manifest, IgnoresNoColumnSilently) {
  TestDatasetDirectory directory = {"a.mp4"};
  EXPECT_THAT([&] { directory.load_manifest("path,label,start_frame,Group ID\na.mp4,run,5,1\n"); },
              throws_error_with("'start_frame'", "'group id'"));
  EXPECT_THAT([&] { directory.load_manifest("path,label,label\na.mp4,run,walk\n"); },
              throws_error_with("more than one column", "'label'"));
  directory.load_manifest("path,label,person\na.mp4,run,5\n");
  EXPECT_THAT(directory.observer.warnings.back(), HasSubstr("'person'"));
}

TEST(Manifest, RejectsTimesUnderOtherNames) {
  TestDatasetDirectory directory = {"a.mp4", "b.mp4"};
  for (const std::string columns :
       {"time_start,time_end", "in,out", "start,length", "tStart,tStop"}) {
    EXPECT_THAT([&] { directory.load_manifest("path,label," + columns + "\na.mp4,run,1,2\n"); },
                throws_error_with("seem to be times"))
        << columns;
  }
  for (const char* text : {"path,label,début,fin\na.mp4,run,1,2\na.mp4,sit,3,4\n",
                           "path,label,frame\na.mp4,run,10\na.mp4,sit,30\n",
                           "path,label,when\na.mp4,run,0:01-0:02\na.mp4,sit,0:03-0:04\n"}) {
    EXPECT_THAT([&] { directory.load_manifest(text); }, throws_error_with("seem to be times"))
        << text;
  }
  EXPECT_THAT([&] { directory.load_manifest("path,label,start,end,unit\na.mp4,run,1,2,frames\n"); },
              throws_error_with("csv:2", "must be in seconds"));
  EXPECT_EQ(
      directory
          .load_manifest(
              "path,label,index,width,height\na.mp4,run,0,8,9\na.mp4,sit,1,8,9\nb.mp4,run,0,6,7\n")
          .clips.size(),
      2);
}

TEST(Manifest, NamesTheLimitOnLinesAboveHeader) {
  TestDatasetDirectory directory = {"a.mp4"};
  const std::string rows = "path,label\na.mp4,run\n";
  EXPECT_EQ(directory.load_manifest(std::string(999, '\n') + rows).clips.size(), 1);
  EXPECT_THAT([&] { directory.load_manifest(std::string(1000, '\n') + rows); },
              throws_error_with("limit", "1000 lines"));
}

TEST(Manifest, KeepsAMissingFileOnlyOnRequest) {
  TestDatasetDirectory directory = {};
  DatasetOptions options;
  options.keep_missing = true;
  EXPECT_EQ(directory.load_manifest("path,label\ngone.mp4,run\n", options).clips.size(), 1);
  EXPECT_THAT([&] { directory.load_manifest("path,label\n"); }, throws_error_with("no rows"));
  EXPECT_THAT([&] { directory.load_manifest("path,class\n"); },
              throws_error_with("header", "'path', 'label'"));
}

TEST(Manifest, TrainingExcludesHeldOutSplit) {
  TestDatasetDirectory directory = {"a.mp4", "b.mp4", "c.mp4", "d.mp4"};
  const std::string rows = "path,label,split\na.mp4,run,train\nb.mp4,sit,train\nc.mp4,run,val\n";
  const Dataset with_test = training_part(directory.load_manifest(rows + "d.mp4,hop,test\n"));
  EXPECT_THAT(collect_clip_field(with_test, &Clip::name), ElementsAre("a.mp4", "b.mp4", "c.mp4"));
  EXPECT_THAT(with_test.classes, ElementsAre("run", "sit"));
  EXPECT_THAT(collect_clip_field(training_part(directory.load_manifest(rows)), &Clip::name),
              ElementsAre("a.mp4", "b.mp4"));
  EXPECT_THAT([&] { training_part(directory.load_manifest("path,label\na.mp4,run\n")); },
              throws_error_with("only class", "'run'"));
}

}  // namespace
}  // namespace kinema
