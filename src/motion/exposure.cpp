#include "motion/exposure.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace kinema {
namespace {

constexpr int kSampleStride = 4;
/// The range from the darkest to the brightest sample: the least that needs no gain, and the
/// value that the gain aims for.
constexpr float kMinRange = 0.3F;
constexpr float kTargetRange = 0.5F;
/// The same for the 90th percentile, which a lamp or an overlay in a dark scene does not raise.
constexpr float kMinHighlight = 0.2F;
constexpr float kTargetHighlight = 0.35F;
/// A higher gain lowers accuracy, as the flow then follows the quantisation errors of 8-bit video.
constexpr float kMaxGain = 8;
/// Limits the amplified noise, measured as the median change of a pixel between frames.
constexpr float kMaxNoise = 6.0F / 255;
/// Bounds the curve's slope at black.
constexpr float kBlackOffset = 0.5F / 255;
/// The gain rises slowly, because contrast also falls when an actor leaves a plain background.
constexpr double kGainDoublingSeconds = 4;
/// A larger change of the mean is a cut or a lighting change, to which the gain adapts at once.
constexpr float kMaxMeanChange = 0.05F;

std::vector<float> sample_pixels(std::span<const Image> frames) {
  std::vector<float> samples;
  samples.reserve(frames.size() * frames[0].size().area() / (kSampleStride * kSampleStride));
  for (const Image& frame : frames) {
    for (int y = kSampleStride / 2; y < frame.height(); y += kSampleStride) {
      for (int x = kSampleStride / 2; x < frame.width(); x += kSampleStride)
        samples.push_back(frame.row(y)[x]);
    }
  }
  return samples;
}

/// Reorders `values`.
float select_quantile(std::vector<float>& values, double fraction) {
  const auto quantile = values.begin() + std::lround(fraction * (values.size() - 1));
  std::ranges::nth_element(values, quantile);
  return *quantile;
}

/// Returns the gain that raises `value` to `target`. It falls continuously to 1 at `min_value`.
float compute_gain(float value, float min_value, float target) {
  value = std::max(value, target / kMaxGain);
  return std::max(std::min(target / value, std::pow(min_value / value, 3.0F)), 1.0F);
}

/// Returns the smallest median change between successive frames, which a cut does not raise.
float estimate_noise(const std::vector<float>& samples, std::size_t frame_count) {
  std::vector<float> changes(samples.size() / frame_count);
  float noise = frame_count > 1 ? 1 : 0;
  for (std::size_t first = changes.size(); first < samples.size(); first += changes.size()) {
    for (std::size_t index = 0; index < changes.size(); ++index)
      changes[index] = std::abs(samples[first + index] - samples[first + index - changes.size()]);
    noise = std::min(noise, select_quantile(changes, 0.5));
  }
  return noise;
}

}  // namespace

void ToneCurve::apply(Image& image) const {
  if (gain == 1) return;
  const float root_pivot = std::sqrt(std::max(pivot, 0.0F) + kBlackOffset);
  const float factor = 2 * (gain - 1) * root_pivot;
  // Rows are padded to whole blocks, whose constant length lets the compiler vectorise.
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); x += Image::kLanes) {
      for (float& pixel : std::span<float, Image::kLanes>(image.row(y) + x, Image::kLanes)) {
        pixel += factor * (std::sqrt(std::max(pixel, 0.0F) + kBlackOffset) - root_pivot);
      }
    }
  }
}

ToneCurve AutoExposure::update_curve(std::span<const Image> frames, double seconds) {
  std::vector<float> samples = sample_pixels(frames);
  const auto [darkest, brightest] = std::ranges::minmax(samples);
  const auto bright_count =
      std::ranges::count_if(samples, [](float sample) { return sample >= kMinHighlight; });
  const float previous_mean =
      std::exchange(mean_, std::reduce(samples.begin(), samples.end()) / samples.size());
  const float previous_gain = std::exchange(gain_, 1);
  if (brightest - darkest >= kMinRange && 10 * bright_count > std::ssize(samples)) return {};

  const float noise = estimate_noise(samples, frames.size());
  float gain =
      std::max(compute_gain(brightest - darkest, kMinRange, kTargetRange),
               compute_gain(select_quantile(samples, 0.9), kMinHighlight, kTargetHighlight));
  if (gain * noise > kMaxNoise) gain = std::max(kMaxNoise / noise, 1.0F);
  if (previous_gain > 0 && std::abs(mean_ - previous_mean) < kMaxMeanChange)
    gain = std::min<float>(gain, previous_gain * std::exp2(seconds / kGainDoublingSeconds));
  gain_ = gain;
  return {gain, select_quantile(samples, 0.5)};
}

}  // namespace kinema
