#include "features/peak_filter.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simd/median.h"

namespace kinema {
namespace {

/// The median absolute deviation, scaled to estimate a normal standard deviation. With the lower
/// median, the result is always below the maximum of `values`.
float compute_scaled_mad(std::vector<float> values) {
  if (values.empty()) return 0;
  const float median = simd::compute_median(values);
  for (float& value : values) value = std::abs(value - median);
  return 1.4826F * simd::compute_median(values);
}

/// The median energy of white noise with a standard deviation of `grey_levels`.
constexpr float compute_noise_energy(float grey_levels) {
  return std::numbers::ln2_v<float> * grey_levels * grey_levels /
         (255 * 255 * 4 * std::numbers::pi_v<float>);
}

}  // namespace

PeakFilterOptions::PeakFilterOptions(Settings& settings)
    : history_step_count(settings.get_int("memory", 100, {0, 10'000})),
      min_relative_strength(static_cast<float>(settings.get_double("relative", 0.02, {0, 1}))),
      min_noise_ratio(static_cast<float>(settings.get_double("noise", 64, {0, 1e6}))) {}

void StrengthThreshold::add_slice(PeakSlice slice) {
  slices_.push_back(std::move(slice));
  if (options_.history_step_count > 0 && std::ssize(slices_) > options_.history_step_count)
    slices_.pop_front();
}

StrengthThreshold::StrengthRange StrengthThreshold::compute_range() const {
  std::vector<float> samples;
  for (const PeakSlice& slice : slices_) {
    samples.insert(samples.end(), slice.samples.begin(), slice.samples.end());
  }
  const float map_threshold = compute_scaled_mad(std::move(samples));
  std::vector<float> peak_strengths;
  for (const PeakSlice& slice : slices_) {
    for (const Peak& peak : slice.peaks) {
      if (peak.strength > map_threshold) peak_strengths.push_back(peak.strength);
    }
  }
  const float max_strength = peak_strengths.empty() ? 0 : std::ranges::max(peak_strengths);
  return {std::max({map_threshold, compute_scaled_mad(std::move(peak_strengths)),
                    options_.min_relative_strength * max_strength}),
          max_strength};
}

float NoiseGate::update_energy_threshold(const PeakSlice& slice, const PeakFilterOptions& options) {
  // Most of a frame is usually static, so its median energy estimates the noise. It is clamped
  // because codecs repeat static blocks between key frames, and camera motion affects all pixels.
  constexpr float kMinNoiseEnergy = compute_noise_energy(4);
  constexpr float kMaxNoiseEnergy = compute_noise_energy(24);
  constexpr float kDecayFactor = 0.9F;  // Per-frame medians are noisy, so high values decay slowly.
  noise_energy_ = std::clamp(std::max(slice.median_energy, kDecayFactor * noise_energy_),
                             kMinNoiseEnergy, kMaxNoiseEnergy);
  return options.min_noise_ratio * noise_energy_;
}

}  // namespace kinema
