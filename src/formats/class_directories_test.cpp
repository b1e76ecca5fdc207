#include "dataset/testing.h"

namespace kinema {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(ClassDirectories, FindClipsRecursivelyAndIgnoreNonVideoFiles) {
  TestDatasetDirectory directory = {
      "run/b.MP4",        "run/day 2/a.avi",    "run/odd.xyz",    "run/b.srt",
      "run/.DS_Store",    "run/._b.MP4",        "run/Thumbs.db",  "run/README",
      "run/1.jpg",        "run/2.jpg",          "sit/take/1.png", "sit/take/2.png",
      "sit/art/logo.png", "__MACOSX/run/b.mp4", ".git/objects/x", "notes.txt"};
  std::filesystem::create_directory_symlink(directory.path(), directory / "run/loop");
  const Dataset data = directory.load();
  EXPECT_THAT(collect_clip_field(data, &Clip::name),
              ElementsAre("run/b.MP4", "run/day 2/a.avi", "run/odd.xyz", "sit/take"));
  EXPECT_THAT(data.classes, ElementsAre("run", "sit"));
  EXPECT_THAT(directory.observer.warnings, testing::IsEmpty());
}

TEST(ClassDirectories, WarnAboutSkippedEntries) {
  TestDatasetDirectory directory = {"run/a.mp4", "sit/notes.txt", "loose.mp4"};
  std::filesystem::create_symlink("gone.mp4", directory / "run/broken.mp4");
  EXPECT_THAT(collect_clip_field(directory.load(), &Clip::name),
              ElementsAre("run/a.mp4", "run/broken.mp4"));
  EXPECT_THAT(directory.observer.warnings,
              ElementsAre(HasSubstr("'sit'"), HasSubstr("'loose.mp4'")));
}

TEST(ClassDirectories, TreatSplitNamesAsSplits) {
  const Dataset data =
      TestDatasetDirectory({"train/run/a.mp4", "train/sit/b.mp4", "Test/run/c.mp4"}).load();
  EXPECT_THAT(data.classes, ElementsAre("run", "sit"));
  EXPECT_THAT(collect_clip_field(data, &Clip::split),
              ElementsAre(Split::kTest, Split::kTrain, Split::kTrain));
  EXPECT_THAT(TestDatasetDirectory({"train/day/a.mp4", "bus/day/b.mp4"}).load().classes,
              ElementsAre("bus", "train"));
}

TEST(ClassDirectories, RejectInvalidLayouts) {
  EXPECT_THAT([] { TestDatasetDirectory({"a.mp4"}).load(); },
              throws_error_with("no class directories"));
  EXPECT_THAT(
      [] {
        TestDatasetDirectory({"train/Run/a.mp4", "test/run/b.mp4"}).load();
      },
      throws_error_with("'Run'", "'run'"));
  const TestDatasetDirectory directory = {};
  EXPECT_THAT([&] { load_dataset(directory / "absent"); },
              throws_error_with("absent", "No such file"));
  EXPECT_THAT([&] { load_dataset(directory.write_file("a.mp4", "\xFF")); },
              throws_error_with("expected a directory", "a.mp4"));
}

}  // namespace
}  // namespace kinema
