#pragma once

#include <memory>
#include <string>
#include <vector>

#include "features/channel.h"
#include "motion/flow.h"

namespace kinema {

inline constexpr double kDefaultLevelFactor = 0.7071;

/// Incremented when a code change alters descriptors. Stored in cache keys and models.
inline constexpr int kFeatureVersion = 1;

/// The recipe tables that determine descriptors: [flow], [tiles], [sampler] and [channel].
struct FeatureOptions {
  /// `plan` extends `base_plan`, so that the pooled steps satisfy both.
  explicit FeatureOptions(Settings recipe, MapPlan base_plan = {});

  FlowOptions flow;
  /// Number of resampled frames pooled into one step.
  int resampled_frames_per_step;
  /// Size ratio of each pyramid level to the previous level.
  double level_factor;
  std::vector<std::unique_ptr<SamplerFactory>> samplers;
  std::vector<Channel> channels;
  MapPlan plan;

  /// Whether a video must be read twice.
  bool has_first_pass() const;
  /// Maximum number of steps that a tube covers.
  int get_history_step_count() const;
  /// Minimum step count and frame side for which every sampler can produce a tube.
  int get_min_step_count() const;
  int get_min_side_pixels() const;
};

}  // namespace kinema
