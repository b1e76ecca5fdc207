#include "kinema/frame_array.h"

#include <algorithm>
#include <cstring>

#include "core/throw_error.h"

namespace kinema {
namespace {

template <class Sample>
void convert_row_to_bytes(const FrameArray& array, const std::uint8_t* row,
                          std::uint8_t* destination) {
  for (int x = 0; x < array.width; ++x) {
    for (int channel = 0; channel < array.channel_count; ++channel) {
      Sample value;
      std::memcpy(&value, row + x * array.strides.column + channel * array.strides.channel,
                  sizeof value);
      if constexpr (std::is_floating_point_v<Sample>) {
        // Resizing overshoots [0, 1] slightly. A larger excess implies another range, such as 0 to
        // 255.
        if (!(value > -0.5F && value < 1.5F)) {
          throw_error(
              ErrorCode::kInvalidArgument,
              "in-memory frames have pixel value {}; floating-point values must be from 0 to 1",
              value);
        }
        value = (value > 0 ? std::min<Sample>(value, 1) * 255 : 0) + 0.5F;
      }
      *destination++ = static_cast<std::uint8_t>(value);
    }
  }
}

}  // namespace

FrameArray FrameArray::from_packed_bytes(const std::uint8_t* pixels, std::int64_t frame_count,
                                         int height, int width, int channel_count,
                                         double frame_rate) {
  const std::ptrdiff_t row_stride = std::ptrdiff_t{width} * channel_count;
  return {pixels,
          frame_count,
          height,
          width,
          channel_count,
          frame_rate,
          SampleType::kByte,
          {row_stride * height, row_stride, channel_count, 1}};
}

void FrameArray::read_row(std::int64_t frame_index, int y, std::uint8_t* destination) const {
  const std::uint8_t* row =
      static_cast<const std::uint8_t*>(pixels) + frame_index * strides.frame + y * strides.row;
  if (sample_type == SampleType::kFloat)
    return convert_row_to_bytes<float>(*this, row, destination);
  if (sample_type == SampleType::kDouble)
    return convert_row_to_bytes<double>(*this, row, destination);
  if (strides.column != channel_count || (channel_count > 1 && strides.channel != 1)) {
    return convert_row_to_bytes<std::uint8_t>(*this, row, destination);
  }
  std::copy_n(row, get_row_size(), destination);
}

}  // namespace kinema
