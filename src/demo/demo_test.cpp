#include "kinema/demo.h"

#include <tbb/task_arena.h>

#include <set>
#include <sstream>

#include "core/testing.h"
#include "kinema/video.h"

namespace kinema {
namespace {

std::string read_file_bytes(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

TEST(Demo, WritesEveryActionForHeldOutActorsIndependentOfThreadCount) {
  const TemporaryDirectory directory;
  const DemoOptions options{.seed = 3, .train_actor_count = 1, .test_actor_count = 1};
  const DemoClips demo = write_demo_clips(directory / "many", options);
  const DemoClips single_threaded =
      tbb::task_arena(1).execute([&] { return write_demo_clips(directory / "one", options); });

  ASSERT_EQ(demo.test.clips.size(), 8);
  std::set<std::string> distinct;
  for (std::size_t index = 0; index < demo.test.clips.size(); ++index) {
    const DemoClip& train_clip = demo.train.clips[index];
    const DemoClip& test_clip = demo.test.clips[index];
    EXPECT_EQ(test_clip.label, train_clip.label);
    EXPECT_NE(test_clip.actor, train_clip.actor);
    EXPECT_THAT(inspect_video(test_clip.path).duration, testing::DoubleNear(2.5, 0.501));
    EXPECT_THAT(read_file_bytes(demo.test.manifest),
                testing::HasSubstr("\ntest/" + test_clip.label + "/figure02.mp4," +
                                   test_clip.label + ",figure02\n"));
    EXPECT_TRUE(read_file_bytes(test_clip.path) ==
                read_file_bytes(single_threaded.test.clips[index].path))
        << test_clip.path;
    distinct.insert({read_file_bytes(train_clip.path), read_file_bytes(test_clip.path)});
  }
  EXPECT_EQ(distinct.size(), 16);
}

TEST(Demo, RendersOneActionFromTenViewAngles) {
  const TemporaryDirectory directory;
  EXPECT_THAT([&] { write_demo_views(directory.path(), "fly"); },
              throws_error_with("'fly'", "walk"));
  std::set<std::string> distinct;
  for (const auto& view : write_demo_views(directory.path(), "walk"))
    distinct.insert(read_file_bytes(view));
  EXPECT_EQ(distinct.size(), 10);
  EXPECT_EQ(inspect_video(directory / "walk-81.mp4").frame_count,
            inspect_video(directory / "walk-00.mp4").frame_count);
}

TEST(Demo, RejectsNonEmptyDirectoryWithoutModifyingIt) {
  const TemporaryDirectory directory;
  const auto existing_file = directory.write_file("train.csv", "mine");
  EXPECT_THAT([&] { write_demo_clips(directory.path()); }, throws_error_with("is not empty"));
  EXPECT_EQ(read_file_bytes(existing_file), "mine");
}

TEST(Demo, RejectsSplitWithZeroActors) {
  const TemporaryDirectory directory;
  EXPECT_THAT([&] { write_demo_clips(directory.path(), {.test_actor_count = 0}); },
              throws_error_with("test_figures is 0"));
}

}  // namespace
}  // namespace kinema
