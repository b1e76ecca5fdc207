#include "dataset/testing.h"

namespace kinema {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Groups, AreDerivedFromPublishedFileNames) {
  const Dataset weizmann =
      TestDatasetDirectory({"run/lena_run2.avi", "wave1/eli_wave1.avi"}).load();
  EXPECT_THAT(collect_clip_field(weizmann, &Clip::group),
              ElementsAre("Weizmann lena", "Weizmann eli"));
  EXPECT_EQ(weizmann.grouping.description, "2 persons, by the published naming of Weizmann.");

  TestDatasetDirectory directory = {"v_PushUps_g08_c01.avi", "v_Lunges_g08_c02.avi",
                                    "amira_run.avi"};
  const Dataset mixed = directory.load_manifest(
      "path,label\nv_PushUps_g08_c01.avi,a\nv_Lunges_g08_c02.avi,b\namira_run.avi,a\n");
  EXPECT_THAT(collect_clip_field(mixed, &Clip::group),
              ElementsAre("amira_run.avi", "UCF101 g08", "UCF101 g08"));
  EXPECT_EQ(mixed.grouping.source, Grouping::Source::kPublishedNaming);
}

TEST(Groups, AreDerivedFromPatternInNamesOrPaths) {
  TestDatasetDirectory directory = {"run/site1/ann_1.mp4", "sit/site2/bo_1.mp4"};
  const auto load_groups = [&](const char* pattern) {
    return collect_clip_field(directory.load({.group_by = pattern}), &Clip::group);
  };
  EXPECT_THAT(load_groups("^([^_]+)_"), ElementsAre("ann", "bo"));
  EXPECT_THAT(load_groups(R"(site\d)"), ElementsAre("site1", "site2"));
  EXPECT_THAT(load_groups("/([^/]+)/([a-z]+)"), ElementsAre("site1 ann", "site2 bo"));
  EXPECT_THAT([&] { load_groups("ann"); }, throws_error_with("no group", "bo_1.mp4"));
  EXPECT_THAT([&] { load_groups("(ann"); }, throws_error_with("'(ann'", "regular expression"));
}

TEST(Groups, PatternSupportsLookaheadButLimitsBacktracking) {
  TestDatasetDirectory directory = {"run/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_1.mp4"};
  EXPECT_EQ(directory.load({.group_by = R"(\d(?=\.))"}).clips[0].group, "1");
  EXPECT_THAT([&] { directory.load({.group_by = "^(a+)+$"}); },
              throws_parameter_error("group_by", "limit of 100000"));
}

TEST(Groups, DefaultToRecordingWithoutGroupColumn) {
  TestDatasetDirectory directory = {"a.mp4", "b.mp4"};
  const std::string rows = "a.mp4,run,0,1,x\n./a.mp4,sit,1,2,y\nb.mp4,run,0,1,z\n";
  const Dataset data = directory.load_manifest("path,label,start,end,note\n" + rows);
  EXPECT_THAT(collect_clip_field(data, &Clip::group), ElementsAre("a.mp4", "a.mp4", "b.mp4"));
  EXPECT_THAT(data.grouping.description, HasSubstr("recording"));
  EXPECT_THAT(collect_clip_field(directory.load_manifest("path,label,start,end,group\n" + rows),
                                 &Clip::group),
              ElementsAre("x", "y", "z"));
}

TEST(Groups, AreEmptyWithoutGroupingSource) {
  const Dataset data = TestDatasetDirectory({"run/a.mp4", "sit/a.mp4"}).load();
  EXPECT_EQ(data.grouping.source, Grouping::Source::kNone);
  EXPECT_THAT(collect_clip_field(data, &Clip::group), ElementsAre("", ""));
}

}  // namespace
}  // namespace kinema
