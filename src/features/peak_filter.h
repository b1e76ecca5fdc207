#pragma once

#include <deque>
#include <vector>

#include "core/settings.h"
#include "motion/scale_space.h"

namespace kinema {

/// Thresholds that select saliency maxima.
struct PeakFilterOptions {
  explicit PeakFilterOptions(Settings& settings);

  /// Number of most recent steps that the thresholds are computed from. 0 is the whole video.
  int history_step_count;
  /// Minimum strength, as a fraction of the maximum strength.
  float min_relative_strength;
  /// Minimum motion energy, as a multiple of the median noise energy.
  float min_noise_ratio;
};

/// The thesis's two MAD thresholds and the relative threshold, over recent frames at one scale.
class StrengthThreshold {
 public:
  explicit StrengthThreshold(const PeakFilterOptions& options) : options_(options) {}

  /// Evicts the oldest slice if there are more than `history_step_count`.
  void add_slice(PeakSlice slice);
  struct StrengthRange {
    /// A peak's strength must exceed this value.
    float threshold;
    float max_strength;
  };
  StrengthRange compute_range() const;

 private:
  const PeakFilterOptions& options_;
  std::deque<PeakSlice> slices_;
};

/// An absolute threshold at one scale: relative thresholds cannot separate motion from noise.
class NoiseGate {
 public:
  /// Updates the noise estimate from the next `slice`, and returns the energy its peaks must
  /// exceed.
  float update_energy_threshold(const PeakSlice& slice, const PeakFilterOptions& options);

 private:
  float noise_energy_ = 0;
};

}  // namespace kinema
