#pragma once

#include "core/image.h"

namespace kinema::simd {

/// Sums of several channels over tiles of 4 by 4 pixels: the partial sums that all windows share.
///
/// Channels are stored in quads (groups of four), interleaved per tile. A row of tiles then has as
/// many floats as a row of pixels, and a vector of pixels pools into a vector of sums.
class TileMap {
 public:
  static constexpr int kTileSide = 4;
  static constexpr int kQuadSize = 4;

  TileMap() = default;
  /// The width and height of `image_size` must be multiples of kTileSide.
  TileMap(Size image_size, int channel_count)
      : grid_size_{image_size.width / kTileSide, image_size.height / kTileSide},
        channel_count_(channel_count),
        sums_({image_size.width, grid_size_.height * count_quads()}) {}

  Size grid_size() const { return grid_size_; }
  int channel_count() const { return channel_count_; }
  int count_quads() const { return (channel_count_ + kQuadSize - 1) / kQuadSize; }

  std::ptrdiff_t get_row_stride() const { return count_quads() * sums_.stride(); }
  std::ptrdiff_t get_quad_stride() const { return sums_.stride(); }
  float* row(int y, int quad = 0) { return sums_.row(y * count_quads() + quad); }
  const float* row(int y, int quad = 0) const { return sums_.row(y * count_quads() + quad); }
  float at(int x, int y, int channel) const {
    return row(y, channel / kQuadSize)[x * kQuadSize + channel % kQuadSize];
  }

 private:
  Size grid_size_;
  int channel_count_ = 0;
  Image sums_;
};

}  // namespace kinema::simd
