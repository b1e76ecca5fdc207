#include "extraction/joint_features.h"

#include <algorithm>
#include <cassert>
#include <map>

namespace kinema {

bool can_share_extraction(const Recipe::Stages& leader, const Recipe::Stages& other) {
  // Descriptor locations depend on the motion maps, and frames are sized for the leader's windows.
  return leader.steps_toml == other.steps_toml &&
         leader.features.plan.needs_motion == other.features.plan.needs_motion &&
         leader.features.get_min_side_pixels() >= other.features.get_min_side_pixels();
}

JointFeatures::JointFeatures(std::vector<const Recipe::Stages*> recipes)
    : recipes_(std::move(recipes)) {
  std::map<std::string, std::size_t> samplers;
  features_.reserve(recipes_.size());
  for (const Recipe::Stages* recipe : recipes_) {
    assert(can_share_extraction(*recipes_.front(), *recipe));
    Settings settings = Settings::parse(recipe->toml);
    sampler_owner_indices_.push_back(
        samplers.emplace(settings.get_table("sampler").to_toml(), features_.size()).first->second);
    features_.emplace_back(settings, features_.empty() ? MapPlan() : features_.back().plan);
  }
}

JointFeatures::PassResult JointFeatures::extract(
    FrameChunkReader& video, std::span<const std::size_t> recipe_indices, bool compute_change_maps,
    Observer& observer, const BlockProcessor<std::vector<PackedBlock>>& process_blocks) const {
  std::vector<const FeatureOptions*> sampler_features;
  std::vector<std::size_t> sampler_indices;
  for (const std::size_t recipe_index : recipe_indices) {
    const FeatureOptions* sampler_options = &features_[sampler_owner_indices_[recipe_index]];
    sampler_indices.push_back(std::ranges::find(sampler_features, sampler_options) -
                              sampler_features.begin());
    if (sampler_indices.back() == sampler_features.size())
      sampler_features.push_back(sampler_options);
  }

  StepHistory longest_history;
  const auto describe_for_all_recipes = [&](const AnalysedChunk& chunk) -> OrderedContinuation {
    const std::vector<TubeBlock>& tubes = chunk.tubes;
    std::vector<FeatureBlock> located_blocks;
    located_blocks.reserve(tubes.size());
    for (const TubeBlock& block : tubes) located_blocks.push_back(locate_tubes(block));
    std::vector<PackedBlock> blocks;
    for (std::size_t position = 0; position < recipe_indices.size(); ++position) {
      FeatureBlock& block = located_blocks[sampler_indices[position]];
      block.descriptors = compute_descriptors(features_[recipe_indices[position]],
                                              tubes[sampler_indices[position]], block.locations);
      blocks.push_back(pack_block(block, chunk.decoded.run, chunk.change_map));
    }
    return [&longest_history, history = tubes.front().history,
            continuation = process_blocks(std::move(blocks))] {
      if (history.end_index() > longest_history.end_index()) longest_history = history;
      continuation();
    };
  };
  const FeatureOptions& pooling_features = features_[std::ranges::max(recipe_indices)];
  PassResult pass{FrameLoop({.pooling = &pooling_features,
                             .samplers = sampler_features,
                             .compute_change_maps = compute_change_maps},
                            describe_for_all_recipes)
                      .read_all(video, observer),
                  {}};

  const int leader_side = features_.front().get_min_side_pixels();
  const auto [width, height] = longest_history.back().levels.front().size;
  for (const std::size_t recipe_index : recipe_indices) {
    const FeatureOptions& recipe_features = features_[recipe_index];
    pass.valid.push_back(longest_history.end_index() >= recipe_features.get_min_step_count() &&
                         (recipe_features.get_min_side_pixels() == leader_side ||
                          std::min(width, height) > leader_side));
  }
  return pass;
}

}  // namespace kinema
