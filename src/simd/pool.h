#pragma once

#include "core/image.h"
#include "simd/tile_map.h"

// Each function separates every pixel's vector (x, y) into channels, and adds `weight` times
// each channel's mean over a tile to `tiles`.

namespace kinema::simd {

/// x, y.
void pool_raw(const VectorField& field, float weight, TileMap& tiles);

/// The positive and negative parts of x, then of y.
void pool_rectified(const VectorField& field, float weight, TileMap& tiles);

/// x, |x|, y, |y|.
void pool_abs(const VectorField& field, float weight, TileMap& tiles);

/// Eight orientation bins, from +x towards +y. A vector is decomposed into the two adjacent unit
/// vectors, whose coefficients are linear in x and y, so no arctangent is needed.
void pool_orientation(const VectorField& field, float weight, TileMap& tiles);

/// As `pool_orientation`, but a vector shorter than kMinOrientedMagnitude adds 1 to a ninth channel
/// instead.
void pool_orientation_or_rest(const VectorField& field, float weight, TileMap& tiles);
constexpr float kMinOrientedMagnitude = 0.4F;

/// The 26 directions of a 3 by 3 by 3 neighbourhood, for a field with a component t: the eight
/// azimuths at elevations of -45, 0 and 45 degrees, then -t and +t. A vector is split between
/// elevations in the same way as between azimuths.
void pool_orientation_3d(const VectorField& field, float weight, TileMap& tiles);

/// As `pool_orientation_3d`, but unsigned, for invariance to contrast polarity: the eight azimuths
/// at 45 degrees, the first four at 0 degrees merged with their opposites, then t.
void pool_axis_3d(const VectorField& field, float weight, TileMap& tiles);

/// The structure tensor: x x, x y, y y.
void pool_products(const VectorField& field, float weight, TileMap& tiles);

/// The flow's x and y, and |after - before|.
void pool_motion(const VectorField& flow, const Image& before, const Image& after, float weight,
                 TileMap& tiles);

}  // namespace kinema::simd
