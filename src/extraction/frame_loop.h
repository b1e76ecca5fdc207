#pragma once

#include <deque>
#include <functional>

#include "extraction/frame_chunks.h"

namespace kinema {

/// A block is processed in two phases. The first runs in parallel with other blocks and returns a
/// continuation. Continuations run serially, in block order.
using OrderedContinuation = std::function<void()>;
template <class Block>
using BlockProcessor = std::function<OrderedContinuation(Block)>;

/// What the frame loop passes to its consumer. It is valid during the parallel phase only.
struct AnalysedChunk {
  /// Has frames only with `FrameLoop::Options::keep_frames`.
  DecodedChunk decoded;
  SharedSteps steps{};
  /// One block per entry of `FrameLoop::Options::samplers`. Step indices restart in each run.
  std::vector<TubeBlock> tubes{};
  /// `DecodedChunk::compute_change_map`, with `FrameLoop::Options::compute_change_maps`.
  std::vector<std::int8_t> change_map{};
};

/// The loop through which all video is analysed:
///
///     chunk -> pool steps (parallel) -> find tubes (in order) -> consumer (parallel, in order)
///
/// An instance processes one video, from either `push` or `read_all`.
class FrameLoop {
 public:
  /// The FeatureOptions must outlive the loop.
  struct Options {
    const FeatureOptions* pooling;
    /// Whose samplers find tubes in the pooled steps. May be empty.
    std::vector<const FeatureOptions*> samplers{pooling};
    /// Decoded frames are large, so by default they are released once scaled.
    bool keep_frames = false;
    /// May change each chunk before pooling, on any thread.
    std::function<void(FrameChunk&)> modify_chunk = nullptr;
    bool compute_change_maps = false;
  };

  FrameLoop(Options options, BlockProcessor<const AnalysedChunk&> consumer)
      : options_(std::move(options)), consumer_(std::move(consumer)) {}

  /// Runs all stages of one chunk on the calling thread.
  void push(DecodedChunk chunk);
  /// Reads `video` once more if a sampler needs statistics of all of it. Precedes `push`.
  void run_first_pass(const FrameChunkReader& video);
  /// Runs the first pass, then all chunks of `video` in a parallel pipeline. Reports one progress
  /// step in total. Returns the duration in seconds.
  double read_all(FrameChunkReader& video, Observer& observer = Observer::get_null_observer());

 private:
  void pool_chunk(AnalysedChunk& chunk) const;
  void find_tubes(AnalysedChunk& chunk);
  std::deque<TubeFinder>& get_finders(std::size_t run_offset);

  Options options_;
  BlockProcessor<const AnalysedChunk&> consumer_;
  /// The finders of the current run and, after a first pass, of the later runs.
  std::deque<std::deque<TubeFinder>> finders_;
};

/// `FrameLoop::read_all`, for a consumer of one recipe's tubes.
double stream_tubes(FrameChunkReader& video, const FeatureOptions& features, Observer& observer,
                    const BlockProcessor<const TubeBlock&>& process_block);

/// Returns enough concurrent blocks to keep every thread busy. Memory grows with this, not with
/// duration.
std::size_t get_max_blocks_in_flight();

}  // namespace kinema
