#include "extraction/descriptor_store.h"

#include <cmath>

#include "core/testing.h"
#include "video/writer.h"

namespace kinema {
namespace {

struct FrameCounter : Observer {
  void advance(double /*steps*/, std::size_t added_frames) override { frame_count += added_frames; }
  std::atomic<std::size_t> frame_count = 0;
};

class SharedDescriptorCacheTest : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    options.observer = &counter;
    if (GetParam()) options.cache = CacheOptions{directory.path() / "cache"};
  }

  VideoSource write_test_video(const std::string& name, int frame_count) const {
    constexpr int kFrameSide = 64;
    const std::filesystem::path path = directory.write_file(name, "");
    VideoWriter writer(path, {kFrameSide, kFrameSide}, 25, PixelFormat::kGrey);
    for (int frame = 0; frame < frame_count; ++frame) {
      std::vector<std::uint8_t> pixels(std::size_t{kFrameSide} * kFrameSide, 40);
      const int left = 24 + static_cast<int>(16 * std::sin(frame / 3.0));
      for (int y = 20; y < 36; ++y) std::fill_n(&pixels[y * kFrameSide + left], 16, 220);
      writer.write({pixels.data(), {kFrameSide, kFrameSide}, kFrameSide});
    }
    writer.finish();
    return {{path}, hash_content(path)};
  }

  static std::vector<Recipe> load_recipe_variants(const std::string& recipe,
                                                  const std::vector<std::string>& assignments) {
    std::vector<Recipe> recipes;
    recipes.reserve(assignments.size());
    for (const std::string& assignment : assignments) {
      recipes.push_back(Recipe::load(recipe, {"video.area=4096", assignment}));
    }
    return recipes;
  }

  static std::vector<PackedBlock> read_packed_blocks(DescriptorStore&& store,
                                                     const VideoSource& video) {
    std::vector<PackedBlock> blocks;
    store.read(video, [&](const FeatureBlock& block) -> OrderedContinuation {
      return [&blocks, packed = pack_block(block)] { blocks.push_back(packed); };
    });
    return blocks;
  }

  /// Reads `video` with each recipe in order, checks the blocks, and returns which recipes decoded
  /// it.
  std::vector<bool> find_decoding_recipes(const std::vector<Recipe>& recipes,
                                          const VideoSource& video) {
    const auto descriptor_cache = std::make_shared<DescriptorCache>(options);
    std::vector<bool> decoded;
    for (auto recipe = recipes.begin(); recipe != recipes.end(); ++recipe) {
      counter.frame_count = 0;
      const std::vector<PackedBlock> shared_blocks = read_packed_blocks(
          {recipe->stages(), options, {descriptor_cache, {recipe + 1, recipes.end()}}}, video);
      decoded.push_back(counter.frame_count > 0);
      EXPECT_EQ(shared_blocks, read_packed_blocks({recipe->stages(), RunOptions()}, video))
          << recipe->to_toml();
    }
    return decoded;
  }

  const TemporaryDirectory directory;
  FrameCounter counter;
  RunOptions options;
};

TEST_P(SharedDescriptorCacheTest, DecodesOnceForDifferentChannelsAndSamplers) {
  const std::vector<Recipe> recipes = load_recipe_variants(
      "cells-vlat",
      {"channel.motion.time=2", "channel.motion.primitive=motion-gradient", "sampler.grid.scales=3",
       "sampler.grid.window=16", "sampler.grid.type=trajectories", "flow.iterations=5"});
  EXPECT_THAT(find_decoding_recipes(recipes, write_test_video("a.mp4", 40)),
              testing::ElementsAre(true, false, false, false, false, true));
}

TEST_P(SharedDescriptorCacheTest, DecodesOnceForDifferentFiltersIncludingTwoPass) {
  const std::vector<Recipe> recipes = load_recipe_variants(
      "cuboids-bow",
      {"sampler.salient.filter=sinc", "sampler.salient.filter=gabor", "sampler.salient.memory=0"});
  EXPECT_THAT(find_decoding_recipes(recipes, write_test_video("a.mp4", 40)),
              testing::ElementsAre(true, false, false));
}

TEST_P(SharedDescriptorCacheTest, DoesNotReuseFramesUpscaledForAnotherWindowSize) {
  const std::vector<Recipe> recipes =
      load_recipe_variants("cells-vlat", {"sampler.grid.window=96", "sampler.grid.window=24"});
  EXPECT_THAT(find_decoding_recipes(recipes, write_test_video("a.mp4", 20)),
              testing::ElementsAre(true, true));
}

TEST_P(SharedDescriptorCacheTest, FollowerRejectsTooShortVideo) {
  const std::vector<Recipe> recipes =
      load_recipe_variants("cells-vlat", {"sampler.grid.length=4", "sampler.grid.length=60"});
  const VideoSource video = write_test_video("a.mp4", 20);
  const auto descriptor_cache = std::make_shared<DescriptorCache>(options);
  read_packed_blocks({recipes[0].stages(), options, {descriptor_cache, {recipes[1]}}}, video);
  EXPECT_THAT(
      [&] {
        read_packed_blocks({recipes[1].stages(), options, {descriptor_cache, {}}}, video);
      },
      testing::ThrowsMessage<Error>(testing::HasSubstr("too short")));
}

INSTANTIATE_TEST_SUITE_P(InMemoryAndOnDisk, SharedDescriptorCacheTest, testing::Bool());

}  // namespace
}  // namespace kinema
