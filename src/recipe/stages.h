#pragma once

#include <memory>
#include <string>

#include "classify/classifier.h"
#include "encode/encoder.h"
#include "features/feature_options.h"
#include "kinema/recipe.h"

namespace kinema {

/// A recipe's [video] table: the size and rate to which every video is converted.
struct WorkingFormat {
  /// The tile maps of larger frames would exhaust memory.
  static constexpr int kMaxArea = 4096 * 2160;
  static constexpr int kMinArea = 32 * 32;
  static constexpr double kMinRate = 0.1;
  static constexpr double kMaxRate = 10'000;

  explicit WorkingFormat(Settings settings);

  /// Pixels in a frame; its shape is the video's own. 0 keeps the video's size.
  int area;
  /// Resampled frames per second. 0 disables resampling.
  double rate;
  /// Lets the decoder skip its deblocking filter, whose effect downscaling hides.
  bool rough_decoding;
  /// Amplifies dark and low-contrast video.
  bool auto_exposure;
  /// The maximum magnification of a small actor.
  double zoom;
  double zoom_fill;
};

enum class Mirroring { kOff, kOn, kAutomatic };

/// What scores the time steps of a scan. kAutomatic is kContext for annotated recordings.
enum class ScanModel { kWindow, kContext, kAutomatic };

/// A recipe, read into the options of its stages.
struct Recipe::Stages {
  Stages(Settings settings, std::string recipe_name);

  std::string name;
  WorkingFormat format;
  FeatureOptions features;
  EncoderOptions encoder;
  std::unique_ptr<ClassifierMethod> classifier;
  Mirroring mirroring;
  /// The duration of the window from which a scan scores each time step.
  double scan_window_seconds;
  ScanModel scan_model;

  /// Assumes 25 frames per second if resampling is disabled.
  double get_step_seconds() const {
    return features.resampled_frames_per_step / (format.rate > 0 ? format.rate : 25);
  }
  /// Throws if `clip_count` exceeds the classifier's limit.
  void check_clip_count(std::size_t clip_count) const {
    classifier->check_row_count(mirroring == Mirroring::kOff ? clip_count : 2 * clip_count);
  }

  std::string toml;
  /// The part of `toml` that determines the descriptors.
  std::string features_toml;
  /// The prefix of `features_toml` that determines frames, flow and tiles.
  std::string steps_toml;
  /// The content of its [source] table.
  std::string sources_toml;
};

/// A recipe's [sampler.NAME] table, and its index among the recipe's samplers.
struct SamplerTable {
  std::size_t index;
  std::string name;
  Settings settings;
};
std::vector<SamplerTable> find_samplers_by_type(const Recipe& recipe, std::string_view type);

}  // namespace kinema
