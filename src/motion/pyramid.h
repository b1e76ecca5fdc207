#pragma once

#include <algorithm>
#include <cmath>

#include "core/image.h"
#include "simd/resize.h"
#include "simd/tile_map.h"

namespace kinema {

/// Returns `full_size` scaled by `factor` to the power `level`, rounded to multiples of the tile
/// size.
inline Size compute_level_size(Size full_size, double factor, int level) {
  constexpr int kTileSide = simd::TileMap::kTileSide;
  const auto scale_side = [&](int length) {
    return kTileSide *
           std::max(1, static_cast<int>(std::lround(length * std::pow(factor, level) / kTileSide)));
  };
  return {scale_side(full_size.width), scale_side(full_size.height)};
}

/// Resizes `flow` to the size of `target`, and rescales its vectors to pixels of that size.
inline void resize_flow(const VectorField& flow, VectorField& target) {
  simd::resize_image(flow.x, {static_cast<float>(target.x.width()) / flow.x.width()}, target.x);
  simd::resize_image(flow.y, {static_cast<float>(target.y.height()) / flow.y.height()}, target.y);
}

}  // namespace kinema
