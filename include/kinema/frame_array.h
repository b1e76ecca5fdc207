#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace kinema {

/// A view of a complete video in caller-owned memory, upright and with square pixels.
struct FrameArray {
  /// Bytes go from 0 (black) to 255 (white), and the others from 0 to 1.
  enum class SampleType { kByte, kFloat, kDouble };
  /// Byte offsets between consecutive elements. Any may be negative.
  struct Strides {
    std::ptrdiff_t frame = 0;
    std::ptrdiff_t row = 0;
    std::ptrdiff_t column = 0;
    std::ptrdiff_t channel = 0;
  };

  const void* pixels = nullptr;
  std::int64_t frame_count = 0;
  int height = 0;
  int width = 0;
  /// 1 for grey, or 3 for red, green and blue.
  int channel_count = 1;
  /// Frames per second.
  double frame_rate = 25;
  SampleType sample_type = SampleType::kByte;
  Strides strides{};
  /// Keeps the pixels alive, if the caller does not.
  std::shared_ptr<const void> owner = nullptr;

  /// Wraps contiguous bytes with no padding.
  static FrameArray from_packed_bytes(const std::uint8_t* pixels, std::int64_t frame_count,
                                      int height, int width, int channel_count, double frame_rate);

  std::size_t get_row_size() const { return static_cast<std::size_t>(width) * channel_count; }
  /// Writes `get_row_size()` bytes to `destination`. Throws for a sample that is NaN or far out of
  /// range.
  void read_row(std::int64_t frame_index, int y, std::uint8_t* destination) const;
};

}  // namespace kinema
