#pragma once

#include "core/image.h"

namespace kinema::simd {

/// Maps a pixel's value to `gain * value + offset`.
struct IntensityTransform {
  float gain = 1;
  float offset = 0;
};

/// Fills `target` with `region` of `source`. Each pixel is the mean of the area that it covers, at
/// least one source pixel wide, so upsampling is linear interpolation.
void resize_image(ByteImageView source, Region region, IntensityTransform intensity, Image& target);
void resize_image(const Image& source, IntensityTransform intensity, Image& target);

}  // namespace kinema::simd
