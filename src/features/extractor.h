#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "features/feature_options.h"
#include "features/motion_history.h"

// Descriptors are computed from frames in three stages. The first and last are stateless, so they
// can process blocks concurrently; only TubeFinder requires the blocks in order.
//
//     frames -> pool_steps -> TubeFinder -> compute_features -> descriptors

namespace kinema {

/// A frame at the working size, whose width and height are multiples of the tile size.
struct WorkingFrame {
  Image image;
  double time = 0;
  /// Frame index in the source video.
  std::int64_t index = 0;
  /// Number of resampled frames between the previous frame and this one.
  int resampled_frame_count = 1;
  /// If not empty, one field per level that replaces every channel's primitive between the previous
  /// frame and this one.
  std::vector<VectorField> custom_fields = {};
};

/// Consecutive frames. The first is only the reference for the motion to the second.
struct FrameChunk {
  std::vector<WorkingFrame> frames;
  /// Number of resampled frames of `frames[1]` that the previous chunk already covered.
  int resampled_frame_offset = 0;
  /// Number of resampled frames in this chunk.
  int resampled_frame_count = 0;
  /// The region of the video that the frames show.
  Region view{};
  /// The gain of the tone curve that was applied to the frames.
  float gain = 1;
};

/// Resampled frames after the last complete step are dropped.
std::vector<PooledStep> pool_steps(const FeatureOptions& options, FrameChunk chunk);

/// Immutable steps that several TubeFinders can share.
using SharedSteps = std::vector<std::shared_ptr<const PooledStep>>;
SharedSteps make_shared_steps(std::vector<PooledStep> steps);

/// Tubes, with the steps that they pass through.
struct TubeBlock {
  StepHistory history;
  /// Indexed by sampler.
  std::vector<std::vector<Tube>> tubes;
  /// No later block has a tube whose midpoint is before this time.
  double watermark_seconds = 0;
  /// Times of the scene cuts in the block, in seconds.
  std::vector<double> cut_times = {};
};

class TubeFinder {
 public:
  /// The options must outlive the finder.
  explicit TubeFinder(const FeatureOptions& options);

  /// First pass: if `options.has_first_pass()`, call this for every step before `process_steps`.
  void collect_statistics(const PooledStep& step);
  /// Processes the next `steps` of the video. `is_last` marks the end of the video.
  TubeBlock process_steps(const SharedSteps& steps, bool is_last);
  TubeBlock process_steps(std::vector<PooledStep> steps, bool is_last) {
    return process_steps(make_shared_steps(std::move(steps)), is_last);
  }

 private:
  /// Clears `is_moving` in those of the new `tubes` whose motion is not verified.
  void verify_tubes(std::span<Tube> tubes) const;

  const FeatureOptions* options_;
  StepHistory history_;
  std::optional<MotionHistory> motion_history_;
  std::vector<std::unique_ptr<Sampler>> samplers_;
};

struct FeatureBlock {
  /// Indexed by sampler, then by tube.
  std::vector<std::vector<DescriptorLocation>> locations;
  /// Indexed by channel, with one row per location of the channel's sampler.
  std::vector<Matrix> descriptors;
  /// As in TubeBlock.
  double watermark_seconds = 0;
  std::vector<double> cut_times = {};
};

FeatureBlock compute_features(const FeatureOptions& options, const TubeBlock& block);
/// The two stages of `compute_features`: all members except `descriptors`, and `descriptors`.
FeatureBlock locate_tubes(const TubeBlock& block);
std::vector<Matrix> compute_descriptors(
    const FeatureOptions& options, const TubeBlock& block,
    const std::vector<std::vector<DescriptorLocation>>& locations);

}  // namespace kinema
