#pragma once

#include <span>
#include <vector>

#include "extraction/frame_loop.h"
#include "extraction/packed_block.h"

namespace kinema {

/// Whether `other` can reuse the frames, flow and tile maps computed for `leader`.
bool can_share_extraction(const Recipe::Stages& leader, const Recipe::Stages& other);

/// Extracts the features of several recipes in one pass. Decoding, flow and each tile map are
/// computed once, and recipes with the same samplers share tubes. Descriptors are bit-identical to
/// those of separate passes.
class JointFeatures {
 public:
  /// `can_share_extraction` must hold for the first recipe and each other. All must outlive this
  /// object.
  explicit JointFeatures(std::vector<const Recipe::Stages*> recipes);

  struct PassResult {
    double duration = 0;
    /// For each recipe index. False if a separate pass would have rejected the video as too short
    /// or used another frame size; those blocks must be discarded.
    std::vector<bool> valid;
  };
  /// `video` is read with the first recipe. `process_blocks` receives a block for each of
  /// `recipe_indices`.
  PassResult extract(FrameChunkReader& video, std::span<const std::size_t> recipe_indices,
                     bool compute_change_maps, Observer& observer,
                     const BlockProcessor<std::vector<PackedBlock>>& process_blocks) const;

 private:
  std::vector<const Recipe::Stages*> recipes_;
  /// Each plan starts with the maps of the one before, so the last one's steps serve them all.
  std::vector<FeatureOptions> features_;
  /// For each recipe, the first that has the same samplers.
  std::vector<std::size_t> sampler_owner_indices_;
};

}  // namespace kinema
