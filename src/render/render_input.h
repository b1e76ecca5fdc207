#pragma once

#include <algorithm>
#include <filesystem>

#include "extraction/frame_loop.h"
#include "extraction/packed_block.h"

namespace kinema::overlay {

/// The input video and the interval of it to render.
struct RenderInput {
  std::filesystem::path video;
  TimeInterval interval;
  RunOptions options;

  /// Opens `interval`, with a margin on both sides for temporal filters and scan windows. Logs no
  /// decoding warnings: the colour reader does that.
  FrameChunkReader open_frame_chunks(const Recipe::Stages& recipe) const;
  /// Calls `process_block` with the quantised descriptors of each block, in one parallel pass whose
  /// progress is reported as `task_name`. Returns the end time of the last chunk.
  double stream_features(std::string_view task_name, const Recipe::Stages& recipe,
                         const BlockProcessor<const DescriptorBlock&>& process_block) const;
};

/// Feeds the frame loop on demand, so that a layer reads no further than the frame that it draws.
class AnalysisReader {
 public:
  /// The recipe must outlive the reader.
  AnalysisReader(const RenderInput& input, const Recipe::Stages& recipe, bool find_tubes);
  AnalysisReader(const AnalysisReader&) = delete;
  AnalysisReader& operator=(const AnalysisReader&) = delete;

  /// Returns null after the last step.
  std::shared_ptr<const PooledStep> read_step();
  /// Returns the next block, or nullopt once all tubes that start by `time` have been returned.
  /// Requires `find_tubes`.
  std::optional<TubeBlock> read_tubes_until(double time);

 private:
  /// Returns false at the end of the video.
  bool read_chunk();

  FrameChunkReader chunks_;
  FrameLoop loop_;
  AnalysedChunk latest_chunk_;
  std::size_t next_step_index_ = 0;
  /// A lower bound on the start time of every tube not yet returned.
  double watermark_seconds_ = 0;
};

}  // namespace kinema::overlay
