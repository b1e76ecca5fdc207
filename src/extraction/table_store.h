#pragma once

#include <memory>
#include <span>
#include <vector>

#include "extraction/descriptor_store.h"
#include "extraction/table_builder.h"

namespace kinema {

/// Further encoders of the same recipe, whose tables will be read later.
using PrefetchedEncoders = std::span<const std::shared_ptr<const TableEncoder>>;

/// Provides a video's feature table, from `cache` on a hit and by decoding on a miss. Reports one
/// progress step in total. A miss also caches the tables of `prefetched`, from the same decoding.
void read_feature_table(const TableEncoder& encoder, VideoSource video, DescriptorCache& cache,
                        const RunOptions& options, const TableBlockCallback& on_block,
                        PrefetchedEncoders prefetched = {});

/// The parts of one video's feature table that were requested.
struct PartialTable {
  std::vector<TableSlice> slices;
  double duration = 0;
  std::vector<Gap> gaps{};
  MotionSketch sketch{};
};

/// Keeps the rows within `intervals`, and the context of those. `intervals` must be sorted by
/// start.
PartialTable read_table_slices(const TableEncoder& encoder, const VideoSource& video,
                               std::span<const TimeInterval> intervals, DescriptorCache& cache,
                               const RunOptions& options, PrefetchedEncoders prefetched);

/// Decodes only `intervals`, for TableEncoder::fit. An interval that cannot be read is left out.
std::vector<SampleClip> read_sample_clips(const Recipe::Stages& recipe, const VideoSource& video,
                                          std::span<const TimeInterval> intervals,
                                          const RunOptions& options);

}  // namespace kinema
