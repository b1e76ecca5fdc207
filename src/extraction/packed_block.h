#pragma once

#include <vector>

#include "extraction/frame_run.h"
#include "features/extractor.h"
#include "store/file.h"

namespace kinema {

/// A FeatureBlock quantised to one byte per value, as stored in the cache. All descriptors are
/// packed before encoding, so results are the same with and without a cache.
using PackedBlock = std::vector<std::byte>;

/// The quantised descriptors of one chunk.
struct DescriptorBlock : FeatureBlock {
  FrameRun run;
  /// As in AnalysedChunk. Only for a video with a content hash.
  std::vector<std::int8_t> change_map{};
};

PackedBlock pack_block(const FeatureBlock& block, const FrameRun& run = {},
                       std::span<const std::int8_t> change_map = {});
DescriptorBlock unpack_block(const FeatureOptions& features, Bytes packed);
/// Computes descriptors as a model receives them.
DescriptorBlock compute_quantised_features(const FeatureOptions& features, const TubeBlock& tubes,
                                           const FrameRun& run = {});

}  // namespace kinema
