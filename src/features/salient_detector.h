#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "features/peak_filter.h"

// Salient motion features (Shabani's thesis, chapter 3): thresholded local maxima of saliency.

namespace kinema {

/// A [sampler.NAME] table of the type "salient".
struct SalientOptions {
  /// Thresholds are updated and points emitted once per this many steps.
  static constexpr int kBatchStepCount = 8;

  SalientOptions(Settings& settings, double level_factor);

  std::size_t count_scales() const { return scale_space.sigmas.size() * scale_space.taus.size(); }
  /// Scale indices are ordered by sigma, then by tau.
  std::size_t get_level(std::size_t scale) const { return scale / scale_space.taus.size(); }
  std::size_t get_time_scale(std::size_t scale) const { return scale % scale_space.taus.size(); }
  /// Half the window length at `time_scale`, in steps.
  int compute_half_length(std::size_t time_scale) const;
  /// The number of later steps required before a step's points and windows are complete.
  int compute_lookahead() const;
  /// Whether the thresholds are computed from the whole video, which requires two passes.
  bool has_first_pass() const { return peak_filter.history_step_count == 0; }

  ScaleSpaceOptions scale_space;
  PeakFilterOptions peak_filter;
  /// A window's side in tiles of its own level, and its length in units of tau.
  int side_tiles;
  double length_in_taus;
};

struct SalientPoint {
  std::int64_t step;
  std::size_t scale;
  Peak peak;
  /// Whether the energy exceeds the noise threshold by the factor kSignificantMotionRatio.
  bool is_moving;
  /// Strength divided by the maximum strength; at least PeakFilterOptions::min_relative_strength.
  float relative_strength = 0;
};

/// Finds the salient points of one video with one or more detectors, which share a BlurStack.
class SalientDetectors {
 public:
  /// For each detector, points in order of time.
  using Points = std::vector<std::vector<SalientPoint>>;

  /// All `detectors` must have the same sigmas, and outlive this object.
  explicit SalientDetectors(std::span<const SalientOptions> detectors);
  ~SalientDetectors();

  /// First pass: if any detector `has_first_pass()`, call this for every frame before `push`.
  void collect_statistics(const Image& frame);
  /// Both return the points that have become final.
  Points push(const Image& frame);
  Points finish();

 private:
  class ScaleSpaceStream;
  class PeakSelector;

  void finish_first_pass();

  std::vector<PeakSelector> selectors_;
  std::unique_ptr<ScaleSpaceStream> stream_;
  std::unique_ptr<ScaleSpaceStream> first_pass_stream_;
  std::int64_t frame_count_ = 0;
};

}  // namespace kinema
