#include "features/motion_map.h"

#include <algorithm>
#include <cmath>

#include "features/motion_verifier.h"

namespace kinema {
namespace {

enum MotionChannel { kU, kV, kChange };
enum StructureChannel { kXX, kXY, kYY };

constexpr int kQuad = simd::TileMap::kQuadSize;
constexpr float kGreyLevel = 1.0F / 255;
/// A tile is changing if its change exceeds kNoiseMargin * noise level + kMinChange.
constexpr float kNoiseMargin = 2;
constexpr float kMinChange = 0.5F * kGreyLevel;
/// Upper bound of the noise level: a larger change indicates global motion.
constexpr float kMaxNoise = 8 * kGreyLevel;
/// A region with a lower displacement score has no activity.
constexpr float kMinDisplacementScore = 0.1F;
/// Measured on static images with added noise, after compression.
constexpr float kActivityPerNoise = 0.1F / kGreyLevel;

/// Returns the lower quartile of the change, excluding blank tiles: letterbox bars and saturated
/// regions have neither change nor texture.
float estimate_noise_level(const simd::TileMap& motion, const simd::TileMap& structure) {
  constexpr float kBlankThreshold = 0.1F * kGreyLevel;
  std::vector<float> changes;
  changes.reserve(motion.grid_size().area() / 2);
  for (int y = 0; y < motion.grid_size().height; y += 2) {
    for (int x = 0; x < motion.grid_size().width; x += 2) {
      const float change = motion.at(x, y, kChange);
      const float texture = structure.at(x, y, kXX) + structure.at(x, y, kYY);
      if (change > kBlankThreshold || texture > kBlankThreshold * kBlankThreshold)
        changes.push_back(change);
    }
  }
  // If nearly all tiles are blank, the rest belong to the actor, and the noise level is 0.
  constexpr int kSubsamplingFactor = 4;
  if (std::ssize(changes) <= motion.grid_size().area() / kSubsamplingFactor / 4) return 0;
  const auto quartile = changes.begin() + std::ssize(changes) / 4;
  std::nth_element(changes.begin(), quartile, changes.end());
  return std::min(*quartile, kMaxNoise);
}

float convert_noise_to_min_change(float noise_level) {
  return kNoiseMargin * noise_level + kMinChange;
}

}  // namespace

float compute_min_change(const simd::TileMap& motion, const simd::TileMap& structure) {
  return convert_noise_to_min_change(estimate_noise_level(motion, structure));
}

ActivitySums& ActivitySums::operator+=(const ActivitySums& other) {
  weight += other.weight;
  x += other.x;
  y += other.y;
  sum_of_squares += other.sum_of_squares;
  return *this;
}

ActivitySums ActivitySums::transform_coordinates(Point origin, double scale) const {
  const double left = origin.x;
  const double top = origin.y;
  return {weight, weight * left + scale * x, weight * top + scale * y,
          weight * (left * left + top * top) +
              scale * (2 * (left * x + top * y) + scale * sum_of_squares)};
}

Point ActivitySums::compute_centroid() const {
  return {static_cast<float>(x / weight), static_cast<float>(y / weight)};
}

float ActivitySums::compute_rms_radius() const {
  const double variance = (sum_of_squares - (x * x + y * y) / weight) / weight;
  return static_cast<float>(std::sqrt(std::max(variance, 0.0)));
}

MotionMap::MotionMap(simd::TileMap motion, simd::TileMap structure,
                     const DisplacementScores& scores)
    : motion_(std::move(motion)),
      structure_(std::move(structure)),
      noise_level_(estimate_noise_level(motion_, structure_)),
      activity_(grid_size().area()),
      verified_activity_(scores.empty() ? 0 : activity_.size()) {
  const float min_change = convert_noise_to_min_change(noise_level_);
  const auto [width, height] = grid_size();
  for (int y = 0; y < height; ++y) {
    const float* row = motion_.row(y);
    const float* above = motion_.row(std::max(y - 1, 0));
    const float* below = motion_.row(std::min(y + 1, height - 1));
    for (int x = 0; x < width; ++x) {
      if (row[x * kQuad + kChange] <= min_change) continue;
      const float score = scores.empty() ? 1 : scores.get_score(x, y, grid_size());
      if (score < kMinDisplacementScore) continue;
      const float* left = row + std::max(x - 1, 0) * kQuad;
      const float* right = row + std::min(x + 1, width - 1) * kQuad;
      float boundary_strength = 0;
      for (const int c : {kU, kV}) {
        boundary_strength +=
            std::abs(right[c] - left[c]) + std::abs(below[x * kQuad + c] - above[x * kQuad + c]);
      }
      activity_[y * width + x] = boundary_strength;
      if (!scores.empty()) verified_activity_[y * width + x] = score * boundary_strength;
      // Squared, so that weak activity across the frame does not bias the centroid.
      const double weight = boundary_strength * boundary_strength;
      const double centre_x = (x + 0.5) * simd::TileMap::kTileSide;
      const double centre_y = (y + 0.5) * simd::TileMap::kTileSide;
      activity_sums_ += {weight, weight * centre_x, weight * centre_y,
                         weight * (centre_x * centre_x + centre_y * centre_y)};
    }
  }
}

Point MotionMap::interpolate_velocity(Point position) const {
  const float x =
      std::clamp(position.x / simd::TileMap::kTileSide - 0.5F, 0.0F, grid_size().width - 1.0F);
  const float y =
      std::clamp(position.y / simd::TileMap::kTileSide - 0.5F, 0.0F, grid_size().height - 1.0F);
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const int right = std::min(left + 1, grid_size().width - 1);
  const int bottom = std::min(top + 1, grid_size().height - 1);
  const auto interpolate_component = [&](int c) {
    const auto interpolate_row = [&](int row) {
      return motion_.at(left, row, c) * (left + 1 - x) + motion_.at(right, row, c) * (x - left);
    };
    return interpolate_row(top) * (top + 1 - y) + interpolate_row(bottom) * (y - top);
  };
  return {interpolate_component(kU), interpolate_component(kV)};
}

float MotionMap::compute_local_activity(Point position) const {
  return compute_local_mean(activity_, position);
}

float MotionMap::compute_verified_activity(Point position) const {
  return compute_local_mean(verified_activity_, position);
}

float MotionMap::compute_local_mean(const std::vector<float>& values, Point position) const {
  const auto [width, height] = grid_size();
  const int left =
      std::clamp(static_cast<int>(position.x / simd::TileMap::kTileSide - 0.5F), 0, width - 1);
  const int top =
      std::clamp(static_cast<int>(position.y / simd::TileMap::kTileSide - 0.5F), 0, height - 1);
  const int right = std::min(left + 1, width - 1);
  const float* upper = &values[top * width];
  const float* lower = &values[std::min(top + 1, height - 1) * width];
  return ((upper[left] + upper[right]) + (lower[left] + lower[right])) / 4;
}

float MotionMap::estimate_noise_activity() const { return kActivityPerNoise * noise_level_; }

float MotionMap::compute_cornerness(int x, int y) const {
  const float xx = structure_.at(x, y, kXX);
  const float xy = structure_.at(x, y, kXY);
  const float yy = structure_.at(x, y, kYY);
  return (xx + yy - std::sqrt((xx - yy) * (xx - yy) + 4 * xy * xy)) / 2;
}

}  // namespace kinema
