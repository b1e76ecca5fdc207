#pragma once

#include <span>
#include <string_view>

#include "features/mirror.h"
#include "simd/tile_map.h"

namespace kinema {

/// Splits a primitive's vector into channels, so that opposite values do not cancel when summed.
struct Separation {
  std::string_view name;
  void (*pool)(const VectorField& field, float weight, simd::TileMap& tiles);
  /// The channel permutations caused by negating the vector's x and y components.
  Mirror negated_x;
  Mirror negated_y;
  /// Whether it takes vectors with a component in time.
  bool has_time_component = false;

  int count_channels() const { return static_cast<int>(negated_x.size()); }
};

std::span<const Separation> list_separations();

}  // namespace kinema
