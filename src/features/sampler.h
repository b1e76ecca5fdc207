#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "features/pooled_step.h"
#include "features/tube.h"

namespace kinema {

/// Selects tubes from the stream of steps of one video.
class Sampler {
 public:
  virtual ~Sampler() = default;

  /// First pass: called for every step before `process_step`, if any sampler sets `has_first_pass`.
  virtual void collect_statistics(const PooledStep& /*step*/) {}
  /// Called after each step is pushed to `history`. Appends the completed tubes to `tubes`.
  virtual void process_step(const StepHistory& history, std::vector<Tube>& tubes) = 0;
  /// Called at the end of the video. Appends the remaining tubes to `tubes`.
  virtual void finish(const StepHistory& history, std::vector<Tube>& tubes) = 0;
  /// No later tube has its midpoint before the returned time. A later watermark lowers the latency
  /// of a live scan.
  virtual double compute_watermark(const StepHistory& history) const {
    return history.front().start_seconds;
  }
};

/// Bounds and requirements of a sampler's tubes, for the rest of the pipeline.
struct TubeLimits {
  /// Number of pyramid levels sampled.
  int level_count;
  /// Minimum window side and path length.
  int min_side_tiles;
  int min_waypoint_count;
  /// Maximum number of most recent steps that a new tube may cover.
  int history_step_count;
  /// A video with fewer steps produces no tube.
  int min_step_count;
  int time_scale_count = 1;
  /// Whether the sampler reads PooledStep::frame instead of the motion maps.
  bool reads_frames = false;
  /// Whether the sampler requires a first pass over the whole video.
  bool has_first_pass = false;
};

/// Holds the options of one sampler type, and creates a Sampler for each video.
class SamplerFactory {
 public:
  virtual ~SamplerFactory() = default;

  virtual TubeLimits get_limits() const = 0;
  /// The sampler must not outlive this factory.
  virtual std::unique_ptr<Sampler> create_sampler() const = 0;
};

/// Reads one [sampler.NAME] table, for a pyramid whose levels shrink by `level_factor`.
std::unique_ptr<SamplerFactory> read_sampler(Settings settings, double level_factor);

std::unique_ptr<SamplerFactory> read_grid_sampler(Settings settings, double level_factor);
std::unique_ptr<SamplerFactory> read_trajectory_sampler(Settings settings, double level_factor);
std::unique_ptr<SamplerFactory> read_salient_sampler(Settings settings, double level_factor);

}  // namespace kinema
