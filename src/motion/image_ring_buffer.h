#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/image.h"

namespace kinema {

/// The most recent images of a stream. Lags before the start of the stream return its first image.
class ImageRingBuffer {
 public:
  explicit ImageRingBuffer(int capacity) : images_(capacity) {}

  /// Returns the slot for the next image, which still holds the evicted one.
  Image& acquire_slot() { return images_[pushed_count_++ % images_.size()]; }

  const Image& get_image(int lag) const {
    return images_[std::max<std::int64_t>(pushed_count_ - 1 - lag, 0) % images_.size()];
  }
  std::vector<const Image*> get_images(int first_lag, int count) const {
    std::vector<const Image*> images(count);
    for (int index = 0; index < count; ++index) images[index] = &get_image(first_lag + index);
    return images;
  }

 private:
  std::vector<Image> images_;
  std::int64_t pushed_count_ = 0;
};

}  // namespace kinema
