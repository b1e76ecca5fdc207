#include "features/motion_verifier.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "simd/patch_change.h"

namespace kinema {
namespace {

constexpr int kTileSide = simd::TileMap::kTileSide;
constexpr int kTilesPerCell = DisplacementScores::kCellSide / kTileSide;

/// A patch's evidence fades out as lighting explains this fraction of its change.
constexpr Bounds<float> kLightingFraction = {0.65F, 0.9F};

/// A displacement darkens some pixels and brightens others, but a light does only one of these.
constexpr float kMaxImbalance = 0.9F;
/// The mean change that rounding to 8 bits and compression can cause, before amplification.
constexpr float kRoundingChange = 0.75F / 255;

/// Returns the error of a patch with compression artefacts. It lowers the score of fainter changes.
float compute_noise_error(float gain) {
  constexpr float kPixelCount = 32;
  const float amplitude = 5.0F / 255 + (gain - 1) * kRoundingChange;
  return kPixelCount * amplitude * amplitude * amplitude;
}

/// Calls `visit(index)` for `cell` and each of its neighbours.
template <class Visitor>
void visit_neighbourhood(int cell, Size grid_size, Visitor visit) {
  const auto [row, column] = std::div(cell, grid_size.width);
  for (int y = std::max(row - 1, 0); y <= std::min(row + 1, grid_size.height - 1); ++y) {
    for (int x = std::max(column - 1, 0); x <= std::min(column + 1, grid_size.width - 1); ++x)
      visit(y * grid_size.width + x);
  }
}

}  // namespace

MotionVerifier::Evidence& MotionVerifier::Evidence::operator+=(const Evidence& other) {
  error_difference += other.error_difference;
  error_sum += other.error_sum;
  energy += other.energy;
  signed_energy += other.signed_energy;
  return *this;
}

MotionVerifier::MotionVerifier(Size frame_size, float gain)
    : grid_size_{(frame_size.width - 1) / DisplacementScores::kCellSide + 1,
                 (frame_size.height - 1) / DisplacementScores::kCellSide + 1},
      gain_(gain),
      cells_(grid_size_.area()) {}

MotionVerifier::Evidence MotionVerifier::test_flow(FramePair& frames, int x, int y) const {
  const auto compute_displacement = [&](const Image& velocity, const simd::LinearRamp& camera) {
    return (velocity.row(y)[x] + camera.constant + camera.per_column * x + camera.per_row * y) *
           static_cast<float>(frames.seconds() / kVelocitySeconds);
  };
  const VectorField& velocity = frames.get_velocity(0);
  const CameraMotion& camera = frames.get_camera_motion();
  const simd::PatchChange change = simd::measure_patch_change(
      frames.get_previous_frame(0), frames.get_current_frame(0), x, y,
      compute_displacement(velocity.x, camera.x), compute_displacement(velocity.y, camera.y));
  if (change.lighting_energy >= kLightingFraction.max * change.energy)
    return {0, 0, change.energy, change.signed_energy};
  const float weight = std::min((kLightingFraction.max - change.lighting_energy / change.energy) /
                                    (kLightingFraction.max - kLightingFraction.min),
                                1.0F);
  // Reversing a small displacement doubles the difference. A larger error comes from an unrelated
  // object that the displaced patch reaches.
  const float forward = std::min(change.forward_error, 4 * change.static_error);
  const float backward = std::min(change.backward_error, 4 * change.static_error);
  return {weight * (backward - forward), backward + forward + compute_noise_error(gain_),
          change.energy, change.signed_energy};
}

void MotionVerifier::add_frame_pair(FramePair& frames, const simd::TileMap& motion,
                                    float min_change) {
  constexpr int kChangeChannel = 2;
  const auto [width, height] = motion.grid_size();
  min_change = std::max(min_change, (gain_ - 1) * kRoundingChange);
  auto cell = cells_.begin();
  for (int top = 0; top < height; top += kTilesPerCell) {
    for (int left = 0; left < width; left += kTilesPerCell, ++cell) {
      float max_change = min_change;
      int peak_x = 0;
      int peak_y = 0;
      for (int y = top; y < std::min(top + kTilesPerCell, height); ++y) {
        for (int x = left; x < std::min(left + kTilesPerCell, width); ++x) {
          if (motion.at(x, y, kChangeChannel) <= max_change) continue;
          max_change = motion.at(x, y, kChangeChannel);
          peak_x = x * kTileSide + kTileSide / 2;
          peak_y = y * kTileSide + kTileSide / 2;
        }
      }
      if (max_change > min_change) *cell += test_flow(frames, peak_x, peak_y);
    }
  }
}

std::vector<int> MotionVerifier::collect_region(int seed, std::vector<char>& is_visited) const {
  std::vector<int> region = {seed};
  is_visited[seed] = 1;
  for (std::size_t index = 0; index < region.size(); ++index) {
    visit_neighbourhood(region[index], grid_size_, [&](int cell) {
      if (is_visited[cell] != 0 || cells_[cell].error_sum == 0) return;
      is_visited[cell] = 1;
      region.push_back(cell);
    });
  }
  return region;
}

float MotionVerifier::compute_imbalance(const std::vector<int>& region) const {
  Evidence total;
  for (const int cell : region)
    visit_neighbourhood(cell, grid_size_, [&](int neighbour) { total += cells_[neighbour]; });
  return std::abs(total.signed_energy) / total.energy;
}

DisplacementScores MotionVerifier::compute_scores() const {
  std::vector<float> scores(cells_.size(), -1);
  std::vector<char> is_visited(cells_.size());
  for (int seed = 0; seed < grid_size_.area(); ++seed) {
    if (is_visited[seed] != 0 || cells_[seed].error_sum == 0) continue;
    const std::vector<int> region = collect_region(seed, is_visited);
    if (compute_imbalance(region) > kMaxImbalance) continue;
    Evidence total;
    for (const int cell : region) total += cells_[cell];
    for (const int cell : region) scores[cell] = total.error_difference / total.error_sum;
  }
  return {grid_size_, std::move(scores)};
}

}  // namespace kinema
