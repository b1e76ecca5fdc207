#pragma once

#include <vector>

#include "simd/tile_map.h"

namespace kinema {

/// A position (from the top left corner) or a displacement, in pixels of one pyramid level.
struct Point {
  float x = 0;
  float y = 0;
};

/// Activity-weighted moments, which give the centroid and radius of the motion, in pixels.
struct ActivitySums {
  double weight = 0;
  double x = 0;
  double y = 0;
  double sum_of_squares = 0;

  ActivitySums& operator+=(const ActivitySums& other);
  /// Returns the sums after mapping every position p to `origin + scale * p`.
  ActivitySums transform_coordinates(Point origin, double scale) const;
  Point compute_centroid() const;
  /// The root mean square distance from the centroid.
  float compute_rms_radius() const;
};

class DisplacementScores;

/// Returns the change that a tile of `motion` must exceed to be active. The arguments are those of
/// MotionMap.
float compute_min_change(const simd::TileMap& motion, const simd::TileMap& structure);

/// The motion of each tile of one pyramid level during one step.
class MotionMap {
 public:
  MotionMap() = default;
  /// From simd::pool_motion, and simd::pool_products of the gradient. Unless `scores` is empty, a
  /// tile with a low score has no activity.
  MotionMap(simd::TileMap motion, simd::TileMap structure, const DisplacementScores& scores);

  Size grid_size() const { return motion_.grid_size(); }
  Point get_velocity(int x, int y) const { return {motion_.at(x, y, 0), motion_.at(x, y, 1)}; }
  /// Interpolated between tiles; in pixels per kVelocitySeconds.
  Point interpolate_velocity(Point position) const;
  /// Per tile, in row-major order: the local velocity difference, or 0 if the intensity change does
  /// not exceed the noise. Pans and sensor noise therefore have no activity.
  const std::vector<float>& activity() const { return activity_; }
  /// The mean activity of the 2 by 2 tiles nearest to `position`.
  float compute_local_activity(Point position) const;
  /// The same two, multiplied by the displacement scores. Require that the map was given scores.
  const std::vector<float>& verified_activity() const { return verified_activity_; }
  float compute_verified_activity(Point position) const;
  /// The maximum activity expected from noise, assuming that low-change tiles contain only noise.
  float estimate_noise_activity() const;
  const ActivitySums& activity_sums() const { return activity_sums_; }
  /// The smaller eigenvalue of the tile's structure tensor: high where a point can be tracked.
  float compute_cornerness(int x, int y) const;

 private:
  float compute_local_mean(const std::vector<float>& values, Point position) const;

  simd::TileMap motion_;
  simd::TileMap structure_;
  float noise_level_ = 0;
  std::vector<float> activity_;
  std::vector<float> verified_activity_;
  ActivitySums activity_sums_;
};

}  // namespace kinema
