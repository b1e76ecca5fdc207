#include "features/extractor.h"

#include <fmt/format.h>

#include "features/projections.h"
#include "features/testing.h"
#include "simd/pairwise.h"

namespace kinema {
namespace {

FeatureOptions make_grid_options(std::string_view channel, std::string_view sampler = "") {
  return FeatureOptions(
      Settings::parse(fmt::format("[sampler.grid]\n{}\n[channel.one]\n{}", sampler, channel)));
}

TEST(Extractor, DescriptorSizesMatchPublishedTable) {
  const auto get_channel_size = [](std::string_view separation, std::string_view projection,
                                   int space, int time) {
    return make_grid_options(
               fmt::format("separation = '{}'\nprojection = '{}'\nspace = {}\ntime = {}",
                           separation, projection, space, time),
               "length = 12")
        .channels[0]
        .size();
  };
  EXPECT_EQ(get_channel_size("raw", "cells", 2, 3), 24U);
  EXPECT_EQ(get_channel_size("orientation", "cells", 4, 1), 128U);
  EXPECT_EQ(get_channel_size("rectified", "cells", 3, 4), 144U);
  EXPECT_EQ(get_channel_size("raw", "polynomials", 4, 0), 30U);
  EXPECT_EQ(get_channel_size("orientation", "polynomials", 2, 2), 144U);
  EXPECT_EQ(get_channel_size("rectified", "polynomials", 2, 4), 120U);
}

TEST(Extractor, RejectsBasisLargerThanWindow) {
  EXPECT_THAT([] { make_grid_options("time = 5", "length = 4"); },
              throws_error_with("channel.one.time is 5", "5 steps", "have 4"));
}

Matrix compute_disc_descriptors(const FeatureOptions& options) {
  return compute_features(options,
                          find_scene_tubes(options, make_moving_disc({30, 32}, {1, 0}), 13))
      .descriptors[0];
}

TEST(Extractor, CustomBasisMatchesBuiltInAtAnyScaleAndSampling) {
  const Matrix expected = compute_disc_descriptors(make_grid_options("space = 2\ntime = 2"));
  ASSERT_GT(expected.rows(), 10U);
  const FeatureOptions custom_options = make_grid_options(
      "space = [[1e30, 0], [0, 1e30]]\n"
      "time = [[3, 3, 3, 3, 3, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 3, 3, 3, 3, 3]]");
  EXPECT_LT(compute_max_abs_difference(compute_disc_descriptors(custom_options), expected), 1e-3);
  EXPECT_EQ(apply_mirror(custom_options.channels[0].mirror(), expected),
            apply_mirror(make_grid_options("space = 2\ntime = 2").channels[0].mirror(), expected));
}

TEST(Extractor, OnlySymmetricBasisHasMirror) {
  EXPECT_TRUE(make_grid_options("space = [[1, 2, 1], [1, 0, -1]]\ntime = [[1, 3]]")
                  .channels[0]
                  .has_mirror());
  EXPECT_FALSE(make_grid_options("space = [[1, 2, 1.1]]").channels[0].has_mirror());
}

TEST(Extractor, RejectsMalformedBasis) {
  for (const char* rows : {"[]", "[1, 2]", "[[1], [1, 2]]", "[[nan]]", "[[1e99]]", "[['a']]"}) {
    EXPECT_THAT([&] { make_grid_options(fmt::format("space = {}", rows)); },
                throws_error_with("channel.one.space", "rows of equal length"));
  }
  EXPECT_THAT([] { make_grid_options("space = [[0, 0]]"); },
              throws_error_with("row 1 has near-zero norm"));
  EXPECT_THAT([] { make_grid_options("time = [[1, 1], [1, -1]]", "length = 1"); },
              throws_error_with("row 2 has near-zero norm on windows of 1 steps"));
}

TEST(Extractor, GateKeepsWindowsOnMovingObject) {
  const FeatureOptions options = make_grid_options("descriptor = 'efros'\nspace = 1");
  const FeatureBlock block =
      compute_features(options, find_scene_tubes(options, make_moving_disc({30, 32}, {1, 0}), 13));
  ASSERT_GT(block.locations[0].size(), 10U);
  std::vector<float> sum(4);
  for (std::size_t row = 0; row < block.locations[0].size(); ++row) {
    const DescriptorLocation& site = block.locations[0][row];
    EXPECT_LT(std::hypot(site.frame_position.x * 96 - 36, site.frame_position.y * 64 - 32), 28);
    EXPECT_NEAR(site.time, 0.24, 1e-6);
    for (int c = 0; c < 4; ++c) sum[c] += block.descriptors[0](row, c);
  }
  EXPECT_GT(sum[0], 2 * std::max({sum[1], sum[2], sum[3]}));  // The first channel is rightward.
}

TEST(Extractor, NoiseIsNotMotionWithOrWithoutTheGate) {
  for (const double grey_levels : {0, 1, 4, 8}) {
    Random random(1);
    const Scene noisy = [&](double x, double y, int) {
      return y < 20 ? 0 : sample_texture(x, y) + random.sample_normal() * grey_levels / 255;
    };
    EXPECT_THAT(find_scene_tubes(make_grid_options(""), noisy, 31).tubes[0], testing::IsEmpty());
    EXPECT_THAT(find_scene_tubes(make_grid_options("", "gate = false"), noisy, 13).tubes[0],
                testing::AllOf(testing::SizeIs(19 * 11),
                               testing::Each(testing::Field(&Tube::is_moving, false))));
  }
}

TEST(Extractor, ChunkedExtractionMatchesSingleChunk) {
  const FeatureOptions options = make_grid_options("descriptor = 'mbh'\nmotion_position = true");
  const Scene scene = make_moving_disc({30, 20}, {1, 0.5});
  TubeFinder finder(options);
  Matrix concatenated(0, options.channels[0].size());
  for (int first = 0; first < 24; first += 6) {
    const auto tubes = finder.process_steps(
        pool_steps(options, render_frame_chunk(scene, first, first + 6)), first == 18);
    concatenated.append_rows(compute_features(options, tubes).descriptors[0]);
  }
  EXPECT_GT(concatenated.rows(), 0U);
  EXPECT_EQ(concatenated,
            compute_features(options, find_scene_tubes(options, scene, 25)).descriptors[0]);
}

TEST(Extractor, UpsamplesVideoOfHalfWindowLength) {
  const Scene scene = make_moving_disc({30, 32}, {1, 0});
  EXPECT_THAT(find_scene_tubes(make_grid_options(""), scene, 6).tubes[0], testing::IsEmpty());
  const TubeBlock block = find_scene_tubes(make_grid_options(""), scene, 7);
  ASSERT_FALSE(block.tubes[0].empty());
  EXPECT_EQ(block.tubes[0][0].path.size(), 4U);
}

/// Puts all descriptors of `primitive` in one recipe, so that the flow is computed only once.
FeatureOptions make_all_descriptor_options(const Primitive& primitive) {
  std::string toml =
      "[sampler.grid]\nscales = 2\n[channel.shape]\ndescriptor = 'trajectory'\n"
      "frame_position = true\nmotion_position = true\nstrength = true\n";
  for (const Separation& separation : list_separations()) {
    if (separation.has_time_component != primitive.has_time_component) continue;
    for (const Projection& projection : list_projections()) {
      toml += fmt::format(
          "[channel.{1}-{2}]\nprimitive = '{0}'\nseparation = '{1}'\n"
          "projection = '{2}'\ntime = 2\nnormalise = 'l2'\n",
          primitive.name, separation.name, projection.name);
    }
  }
  return FeatureOptions(Settings::parse(toml));
}

TEST(Extractor, MirroredDescriptorsMatchMirroredVideo) {
  const Scene scene = make_moving_disc({30, 20}, {1, 0.5});
  const Scene mirrored = [&](double x, double y, int frame) { return scene(96 - x, y, frame); };
  for (const Primitive& primitive : list_primitives()) {
    const FeatureOptions options = make_all_descriptor_options(primitive);
    const FeatureBlock original = compute_features(options, find_scene_tubes(options, scene, 13));
    const FeatureBlock flipped = compute_features(options, find_scene_tubes(options, mirrored, 13));
    ASSERT_GT(original.locations[0].size(), 10U);
    for (std::size_t index = 0; index < options.channels.size(); ++index) {
      const Matrix distances = simd::compute_pairwise(
          simd::PairwiseMeasure::kSquaredEuclidean,
          apply_mirror(options.channels[index].mirror(), original.descriptors[index]),
          flipped.descriptors[index]);
      for (std::size_t row = 0; row < distances.rows(); ++row) {
        ASSERT_LT(std::ranges::min(distances.row(row)), 1e-4)
            << primitive.name << " " << options.channels[index].name();
      }
    }
  }
}

}  // namespace
}  // namespace kinema
