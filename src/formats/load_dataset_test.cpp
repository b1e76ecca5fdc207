#include "dataset/testing.h"

namespace kinema {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kHeader = "path,label,start,end\n";

class SeveralSources : public testing::Test {
 protected:
  Dataset load_both(const std::string& first, const std::string& second) {
    const std::vector paths = {directory.write_file("1.csv", first),
                               directory.write_file("2.csv", second)};
    return load_dataset(paths, {}, directory.observer);
  }

  TestDatasetDirectory directory = {"a.mp4", "b.mp4"};
};

TEST_F(SeveralSources, TimeOfDisagreementIsUnknown) {
  const Dataset data = load_both(kHeader + "a.mp4,run,0,5\na.mp4,sit,7,9\na.mp4,sit,12,16\n",
                                 kHeader + "a.mp4,run,0,5.5\na.mp4,run,7,9\na.mp4,sit,12,16\n");
  EXPECT_THAT(format_clips(data.clips), ElementsAre("a.mp4 0-5 run", "a.mp4 12-16 sit"));
  EXPECT_THAT(format_clips(data.recordings), ElementsAre("a.mp4 0-5", "a.mp4 5.5-7", "a.mp4 9-16"));
  EXPECT_THAT(directory.observer.warnings, Contains(HasSubstr("raters disagree")));
}

TEST_F(SeveralSources, MostlyDisagreeingRatersAreRejected) {
  EXPECT_THAT([&] { load_both("path,label\na.mp4,run\nb.mp4,sit\n", "path,label\na.mp4,sit\n"); },
              throws_error_with("raters disagree", "1.csv", "2.csv"));
  EXPECT_THAT(
      [&] {
        directory.load_manifest("path,label,rater\na.mp4,run,ann\nb.mp4,sit,ann\na.mp4,sit,bo\n");
      },
      throws_error_with("raters disagree", "(ann)", "(bo)"));
}

TEST_F(SeveralSources, ComplementaryFilesAreUnited) {
  EXPECT_THAT(
      format_clips(load_both(kHeader + "a.mp4,walk,0,5\n", kHeader + "a.mp4,talk,2,6\n").clips),
      ElementsAre("a.mp4 0-5 walk", "a.mp4 2-6 talk"));
  EXPECT_THAT(format_clips(
                  load_both(kHeader + "a.mp4,run,0,2\na.mp4,sit,6,8\n", kHeader + "a.mp4,run,3,5\n")
                      .recordings),
              ElementsAre("a.mp4 0-8"));
}

TEST_F(SeveralSources, EachFileKeepsItsRangeAndSharesItsGroups) {
  const Dataset data =
      load_both("path,label,start,end,group\na.mp4,run,0,2,ann\na.mp4,sit,3,5,ann\n",
                kHeader + "a.mp4,coded,50,60\na.mp4,run,52,54\nb.mp4,sit,0,1\n");
  EXPECT_THAT(format_clips(data.recordings), ElementsAre("a.mp4 0-5", "a.mp4 50-60", "b.mp4 0-1"));
  EXPECT_THAT(collect_clip_field(data, &Clip::group), ElementsAre("ann", "ann", "ann", "b.mp4"));
}

TEST_F(SeveralSources, ClassDirectoriesCombineWithManifestsAndCountOnce) {
  directory.write_file("clips/hop/c.mp4", "");
  const std::vector paths = {
      directory / "clips", directory / "clips/../clips",
      directory.write_file("1.csv", "path,label\na.mp4,run\nclips/hop/c.mp4,hop\n")};
  EXPECT_THAT(collect_clip_field(load_dataset(paths), &Clip::labels),
              ElementsAre(ElementsAre("run"), ElementsAre("hop")));
}

TEST(AnnotationDirectories, ReadCsvFilesAtAnyDepth) {
  TestDatasetDirectory directory = {"day1/cam/a.mp4", "day1/cam/b.mp4", "day2/c.mp4", "day2/d.mp4"};
  directory.write_file("day1/cam/labels.csv", kHeader + "a.mp4,run,0,1\n");
  directory.write_file("day2/c.csv", "label,start,end\nsit,2,3\n");
  directory.write_file("day2/other.csv", "file,behaviour\nd.mp4,hop\n");
  EXPECT_THAT(format_clips(directory.load().clips), ElementsAre("a.mp4 0-1 run", "c.mp4 2-3 sit"));
  EXPECT_THAT(directory.observer.warnings, Contains(HasSubstr("other.csv")));
}

TEST(AnnotationDirectories, ManifestWinsUnlessItRepeatsClassDirectories) {
  TestDatasetDirectory directory = {"x/a.mp4", "x/b.mp4", "y/c.mp4"};
  directory.write_file("list.csv", "path,label\nx/a.mp4,x\ny/c.mp4,y\n");
  EXPECT_EQ(directory.load().clips.size(), 3);
  directory.write_file("list.csv", "path,label\nx/a.mp4,run\ny/c.mp4,sit\n");
  EXPECT_THAT(directory.load().classes, ElementsAre("run", "sit"));
}

TEST(AnnotationDirectories, CopiedScanInSubdirectoryIsRejected) {
  TestDatasetDirectory directory = {"day1/a.mp4", "day2/b.mp4"};
  directory.write_file("day1/a.csv", "start,end,label,score,path\n0,1,run,0.9,a.mp4\n");
  EXPECT_THAT([&] { directory.load(); }, throws_error_with("a.csv has a score column"));
}

TEST(AnnotationDirectories, SplitsAreNotClasses) {
  EXPECT_THAT(
      [] {
        TestDatasetDirectory({"train/a.mp4", "val/b.mp4"}).load();
      },
      throws_error_with("'train' and 'val' are splits"));
  EXPECT_EQ(TestDatasetDirectory({"train/a.mp4", "car/b.mp4"}).load().classes.size(), 2);
}

TEST(EventSets, KeepSubjectsPointsAndGapsApart) {
  const TemporaryDirectory directory;
  const std::vector paths = {
      directory.write_file("e.csv",
                           "path,label,start,end,subject\nx.mp4,run,0,4,ann\nx.mp4,run,3,9,ann\nx."
                           "mp4,run,0,4,bo\nx.mp4,nod,2,2,bo\n"
                           "x.mp4,unobserved,5,6,\nx.mp4,other,3,4.5,bo\nx.mp4,coded,0,20,\n")};
  const EventSet set = load_events(paths, {.ignored_labels = {"other"}});
  EXPECT_THAT(format_clips(set.events),
              ElementsAre("x.mp4 0-4 run", "x.mp4 0-5 run", "x.mp4 2-2 nod", "x.mp4 6-9 run"));
  EXPECT_EQ(set.events[0].subject, "bo");
  EXPECT_THAT(format_clips(set.gaps), ElementsAre("x.mp4 4-4.5", "x.mp4 5-6"));
  EXPECT_THAT(format_clips(set.annotated_ranges), ElementsAre("x.mp4 0-20"));
  EXPECT_THAT(load_events(paths, {.subjects = {"ann"}}).events,
              Each(testing::Field(&Clip::subject, "ann")));
}

TEST(EventSets, ReadScansWithoutPath) {
  const TemporaryDirectory directory;
  const std::vector paths = {
      directory.write_file("a.csv", "start,end,label,score\n1,2,run,0.9\n"),
      directory.write_file("b.jsonl", R"({"start":3,"end":3.5,"label":"sit","status":"provisional"}
{"start":3,"end":4,"label":"sit","score":null,"status":"final"})")};
  EXPECT_THAT(format_clips(load_events(paths).events),
              ElementsAre("a.csv 1-2 run", "b.jsonl 3-4 sit"));
}

}  // namespace
}  // namespace kinema
