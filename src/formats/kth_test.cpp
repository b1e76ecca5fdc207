#include "dataset/folds.h"
#include "dataset/testing.h"

namespace kinema {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kSequences =
    "\r\nTraining:   person11, 12\r\n\r\n"
    "person01_boxing_d1    \t\tframes\t51-100, 1-51\r\n"
    "person13_handclapping_d3\t*missing*\r\n"
    "person02_walking_d4\t\tframes\t26-75";

TEST(Kth, RangesAreOneBasedAndInclusive) {
  TestDatasetDirectory directory = {"person01_boxing_d1_uncomp.avi",
                                    "walking/person02_walking_d4_uncomp.avi"};
  directory.write_file("00sequences.txt", kSequences);
  const Dataset data = directory.load();
  EXPECT_THAT(
      collect_clip_field(data, &Clip::interval),
      ElementsAre(ClipInterval{0, 2.04, true}, ClipInterval{2, 4, true}, ClipInterval{1, 3, true}));
  EXPECT_THAT(data.classes, ElementsAre("boxing", "walking"));
  EXPECT_THAT(collect_clip_field(data, &Clip::group),
              ElementsAre("KTH person01", "KTH person01", "KTH person02"));
  EXPECT_THAT(data.description, HasSubstr("subset of KTH (2 of 599"));

  EXPECT_THAT(
      collect_clip_field(directory.load({.group_by = "", .whole_videos = true}), &Clip::interval),
      ElementsAre(std::nullopt, std::nullopt));
}

TEST(Kth, ReportsUnlistedVideosAndMalformedLists) {
  TestDatasetDirectory directory = {"boxing/mine.avi"};
  directory.write_file("00sequences.txt", kSequences);
  EXPECT_THAT(collect_clip_field(directory.load(), &Clip::name), ElementsAre("boxing/mine.avi"));
  EXPECT_THAT(directory.observer.warnings, ElementsAre(HasSubstr("'boxing/mine.avi'")));

  directory.write_file("00sequences.txt", "\nperson01_boxing_d1 frames 1-95 96-185\n");
  EXPECT_THAT([&] { directory.load(); }, throws_error_with("00sequences.txt:2", "ranges"));
  directory.write_file("00sequences.txt", "");
  EXPECT_THAT([&] { directory.load(); }, throws_error_with("00sequences.txt", "no line"));
}

TEST(Kth, PublishedDatasetDefaultsToLeaveOnePersonOut) {
  const char* data_directory = std::getenv("KINEMA_DATA");  // NOLINT(concurrency-mt-unsafe)
  const auto root =
      std::filesystem::path(data_directory ? data_directory : "../shared/data") / "kth";
  if (!std::filesystem::exists(root)) GTEST_SKIP() << "no KTH videos in " << root;
  const Dataset data = load_dataset(root);
  EXPECT_EQ(data.classes.size(), 6);
  EXPECT_EQ(data.clips.front().interval, (ClipInterval{0, 95 / 25.0, true}));
  EXPECT_EQ(plan_folds(data, {}, 0).protocol, Protocol::kLeaveOneGroupOut);
}

}  // namespace
}  // namespace kinema
