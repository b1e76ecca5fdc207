#pragma once

#include <functional>
#include <vector>

#include "dataset/motion_sketch.h"
#include "extraction/frame_loop.h"
#include "extraction/table_encoder.h"

namespace kinema {

/// The next rows of a feature table. Time steps count from the start of each run of frames.
struct TableBlock {
  FrameRun run;
  PackedRows rows;
  /// In the last block of a run, that of the video so far.
  MotionSketch sketch{};
};
using TableBlockCallback = std::function<void(const TableBlock&)>;

/// A consumer of the frame loop that passes each chunk to each feature source, and assembles their
/// rows. The loop must keep its frames.
class TableBuilder {
 public:
  /// Rows are reported in blocks of at least `min_block_rows`, which changes no value. `encoder`
  /// must outlive the builder.
  TableBuilder(const TableEncoder& encoder, std::size_t min_block_rows,
               TableBlockCallback on_block);

  /// A BlockProcessor.
  OrderedContinuation add(const AnalysedChunk& chunk) { return add(chunk, describe_chunk(chunk)); }
  /// Builders of one recipe can share `descriptors`, which come from `describe_chunk`.
  OrderedContinuation add(const AnalysedChunk& chunk, FeatureBlock descriptors);
  FeatureBlock describe_chunk(const AnalysedChunk& chunk) const;

 private:
  /// Those of each source, and last those of the StepStatus.
  std::vector<StepSums> make_empty_sums() const;
  void add_sums(std::vector<StepSums> chunk_sums, FrameRun run, TimeStepIndex settled_count);
  std::vector<StepStatus> extract_statuses(TimeStepIndex end_index);

  const TableEncoder& encoder_;
  TimeStepIndex min_block_rows_;
  TableBlockCallback on_block_;
  MotionSketchBuilder sketch_;

  // The state of the current run.
  std::vector<StepSums> sums_;
  std::vector<std::vector<float>> source_states_;
  TimeStepIndex next_index_ = 0;
  std::optional<double> gap_start_;
  bool is_blank_ = false;
};

}  // namespace kinema
