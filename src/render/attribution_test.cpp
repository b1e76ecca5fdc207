#include "render/attribution.h"

#include <numeric>

#include "extraction/testing.h"
#include "render/heatmap.h"
#include "render/render_input.h"

namespace kinema::overlay {
namespace {

using Assignments = std::vector<std::string>;

std::vector<TubeBlock> extract_tube_blocks(const Clip& clip, const Recipe& recipe) {
  FrameChunkReader chunks({clip.path, clip.frames}, recipe.stages(), {});
  std::vector<TubeBlock> blocks;
  stream_tubes(chunks, recipe.stages().features, Observer::get_null_observer(),
               [&](const TubeBlock& block) { return [&, block] { blocks.push_back(block); }; });
  return blocks;
}

/// Returns the score of `class_index` minus its bias, computed from the serialised weights.
double compute_score_from_saved_weights(const Model::Parts& model, std::size_t class_index,
                                        std::span<const float> signature) {
  const Matrix input = model.apply_compaction(Matrix::from_row(signature));
  const Matrix weights = model.classifier->save().extract("weights", 2, input.cols());
  return std::inner_product(input.row(0).begin(), input.row(0).end(),
                            weights.row(class_index).begin(), 0.0);
}

class AttributionTest : public testing::TestWithParam<Assignments> {};

TEST_P(AttributionTest, SumsToClassScore) {
  Assignments assignments{"video.area=4096", "encoder.words=4", "encoder.dimensions=6"};
  std::ranges::copy(GetParam(), std::back_inserter(assignments));
  const Recipe recipe = Recipe::parse(R"(
      sampler.brief = { length = 2, window = 16, scales = 2 }
      sampler.long = { length = 4, window = 16, scales = 2 }
      channel.hog = { sampler = "brief", descriptor = "hog", scale = true }
      channel.hof = { sampler = "long", descriptor = "hof", scale = true }
      channel.mbh = { sampler = "brief", descriptor = "mbh", scale = true })",
                                      "small", assignments);
  const Dataset dataset = make_oscillation_dataset();
  const Model trained = Model::train(dataset, recipe);
  const Model::Parts& model = trained.parts();
  ASSERT_FALSE(find_attribution_error(model));

  std::vector<FeatureBlock> blocks;
  EncoderSums sums;
  for (const TubeBlock& tubes : extract_tube_blocks(dataset.clips[1], recipe)) {
    blocks.push_back(compute_quantised_features(recipe.stages().features, tubes));
    sums += model.encoder.compute_sums(blocks.back(), {}, false);
  }
  std::vector<float> signature(model.encoder.size());
  model.encoder.finish(sums, signature);

  for (const std::size_t class_index : {0, 1}) {
    const std::vector<float> weights =
        compute_effective_weights(model, class_index, sums, signature);
    double total = 0;
    for (const FeatureBlock& block : blocks) {
      for (const std::size_t sampler_index : {0, 1}) {
        for (std::size_t tube_index = 0; tube_index < block.locations[sampler_index].size();
             ++tube_index) {
          total += compute_tube_attribution(model, weights, block, sampler_index, tube_index);
        }
      }
    }
    EXPECT_NEAR(total, compute_score_from_saved_weights(model, class_index, signature), 1e-3);
    EXPECT_GT(class_index == 1 ? total : -total, 0.3) << "the clip swings down";
  }
}

INSTANTIATE_TEST_SUITE_P(
    Encoders, AttributionTest,
    testing::Values(Assignments{"encoder.type=fisher"},
                    Assignments{"encoder.type=fisher", "encoder.word_balance=1",
                                "encoder.scales=apart"},
                    Assignments{"encoder.type=vlad", "encoder.word_balance=0.5"},
                    Assignments{"encoder.type=vlat", "encoder.word_dimensions=3"},
                    Assignments{"encoder.type=vlat", "encoder.compact=4"},
                    Assignments{"encoder.type=bag-of-words", "encoder.dictionaries=2",
                                "encoder.scales=shared-words"}));

TEST(AttributionHeatmap, ConservesTotalAttribution) {
  AttributionHeatmap heatmap;
  double expected_total = 0;
  const Recipe recipe = load_small_recipe();
  for (const TubeBlock& block : extract_tube_blocks(make_oscillation_dataset().clips[0], recipe)) {
    for (const Tube& tube : block.tubes[0]) {
      heatmap.add(block.history, tube, 1 + tube.level);
      expected_total += 1 + tube.level;
    }
  }
  constexpr double kStepSeconds = 0.02;
  Image map({70, 70});
  double actual_total = 0;
  for (int step = -10; step < 150; ++step) {
    heatmap.render(step * kStepSeconds, map);
    for (int y = 0; y < map.height(); ++y) {
      actual_total +=
          std::reduce(map.row(y), map.row(y) + map.width()) * kStepSeconds / map.size().area();
    }
  }
  EXPECT_GT(expected_total, 100);
  EXPECT_NEAR(actual_total / expected_total, 1, 0.02);
}

}  // namespace
}  // namespace kinema::overlay
