#include "kinema/recipe.h"

#include "extraction/frame_loop.h"
#include "extraction/packed_block.h"
#include "fuzz/small_models.h"
#include "fuzz/target.h"
#include "kinema/error.h"

namespace kinema::fuzz {
namespace {

/// A valid recipe can require minutes of computation per frame.
bool is_cheap_to_run(const Recipe::Stages& recipe) {
  return recipe.format.area <= 2 * kClipSide * kClipSide &&
         recipe.features.get_min_side_pixels() <= 2 * kClipSide &&
         !recipe.features.has_first_pass();
}

void describe_frames(const Recipe::Stages& recipe) {
  const FeatureOptions& features = recipe.features;
  FrameChunker chunker("frames", recipe);
  FrameLoop loop({&features}, [&](const AnalysedChunk& chunk) {
    compute_quantised_features(features, chunk.tubes.front());
    return [] {};
  });
  for (int frame = 0; frame < 8; ++frame) {
    const auto pixels =
        std::make_shared<std::vector<std::uint8_t>>(render_oscillating_square(frame, true));
    chunker.push(
        {{{pixels->data(), {kClipSide, kClipSide}, kClipSide}, pixels}, frame * 0.08, 2, frame});
  }
  chunker.end_run();
  while (std::optional<DecodedChunk> chunk = chunker.pop_chunk()) loop.push(std::move(*chunk));
}

/// The text after a `!` is an assignment, as for `--set`.
void read_recipe(std::string_view input) {
  const std::size_t separator_position = input.find('!');
  std::vector<std::string> assignments;
  if (separator_position != std::string_view::npos)
    assignments.emplace_back(input.substr(separator_position + 1));
  const Recipe recipe = Recipe::parse(input.substr(0, separator_position), "recipe", assignments);

  bool is_round_trip_equal = false;
  try {
    is_round_trip_equal = Recipe::parse(recipe.to_toml(), "again").to_toml() == recipe.to_toml();
  } catch (const Error&) {
    is_round_trip_equal = false;
  }
  check_invariant(is_round_trip_equal, "a recipe is unchanged by a TOML round trip");
  if (is_cheap_to_run(recipe.stages())) describe_frames(recipe.stages());
}

std::vector<std::string> make_recipe_seeds() {
  std::vector<std::string> seeds;
  for (const BuiltInRecipe& recipe : list_built_in_recipes()) seeds.emplace_back(recipe.toml);
  for (const std::string& recipe : make_small_recipes()) {
    seeds.push_back(recipe + "!flow.method=dis");
    seeds.push_back(Recipe::parse(recipe, "small").to_toml());
  }
  return seeds;
}

}  // namespace

const Target kRecipe{"recipe", read_recipe, make_recipe_seeds};

}  // namespace kinema::fuzz
