#include "dataset/motion_sketch.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.h"

namespace kinema {
namespace {

/// Changes of up to this many grey levels are compression noise.
constexpr double kNoiseLevel = 1.5;
/// A change map with a larger L2 norm is scaled to it, so that one cut or fade cannot dominate.
constexpr double kFullWeightNorm = 20;
constexpr double kSketchNorm = 127;
/// The L2 norm of the error that heavy compression leaves in a change map.
constexpr double kNoiseNorm = 13;
/// On Weizmann, copies at another frame rate are up to 0.03 apart, heavily compressed copies of
/// faint motion up to 0.10, and different clips at least 0.19.
constexpr double kMinTolerance = 0.04;
constexpr double kMaxTolerance = 0.11;
/// In seconds. A change of frame rate rounds the duration.
constexpr double kMaxDurationDifference = 0.15;

double compute_norm(std::span<const double> values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
}

}  // namespace

void MotionSketchBuilder::add(std::span<const std::int8_t> change_map) {
  if (change_map.empty()) return;
  std::vector<double> changes(change_map.begin(), change_map.end());
  const auto middle = changes.begin() + std::ssize(changes) / 2;
  std::ranges::nth_element(changes, middle);
  const double lighting_change = *middle;
  std::ranges::transform(change_map, changes.begin(), [&](double change) {
    change -= lighting_change;
    return change - std::clamp(change, -kNoiseLevel, kNoiseLevel);
  });
  const double weight = 1 / std::max(compute_norm(changes), kFullWeightNorm);
  for (std::size_t cell = 0; cell < changes.size(); ++cell) {
    const std::uint64_t hash = hash_with_seed(chunk_index_, cell);
    sums_[hash % kMotionSketchSize] += (hash >> 63 == 0 ? weight : -weight) * changes[cell];
  }
  squared_weight_sum_ += weight * weight;
  ++chunk_index_;
}

MotionSketch MotionSketchBuilder::finish(double duration) const {
  constexpr double kMinNorm = 0.7;  // A chunk with full weight has about 1.
  const double norm = compute_norm(sums_);
  if (norm < kMinNorm) return {};
  const double noise_fraction = squared_weight_sum_ * std::pow(kNoiseNorm / norm, 2);
  MotionSketch sketch{{}, duration, std::min(kMinTolerance + noise_fraction, kMaxTolerance)};
  for (const double sum : sums_)
    sketch.values.push_back(static_cast<std::int8_t>(std::lround(sum / norm * kSketchNorm)));
  return sketch;
}

bool is_near_duplicate(const MotionSketch& a, const MotionSketch& b) {
  if (a.values.empty() || b.values.empty() ||
      std::abs(a.duration - b.duration) > kMaxDurationDifference)
    return false;
  const double max_squared_distance =
      2 * std::max(a.tolerance, b.tolerance) * kSketchNorm * kSketchNorm;
  // All pairs are compared, and nearly all are rejected in the first block.
  constexpr std::size_t kBlockSize = 32;
  int squared_distance = 0;
  for (std::size_t first = 0; first < kMotionSketchSize; first += kBlockSize) {
    for (std::size_t index = first; index < first + kBlockSize; ++index)
      squared_distance += (a.values[index] - b.values[index]) * (a.values[index] - b.values[index]);
    if (squared_distance > max_squared_distance) return false;
  }
  return true;
}

}  // namespace kinema
