#include "video/luma_frame.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "core/throw_error.h"

namespace kinema {
namespace {

Size transpose_size(Size size) { return {size.height, size.width}; }

Region to_stored_region(Region region, Orientation orientation) {
  if (orientation.flip_x) region.left = 1 - region.left - region.width;
  if (orientation.flip_y) region.top = 1 - region.top - region.height;
  if (orientation.transpose) return {region.top, region.left, region.height, region.width};
  return region;
}

Image orient_image(const Image& stored, Orientation orientation) {
  Image oriented_image(orientation.transpose ? transpose_size(stored.size()) : stored.size());
  const std::ptrdiff_t x_stride = orientation.transpose ? stored.stride() : 1;
  const std::ptrdiff_t y_stride = orientation.transpose ? 1 : stored.stride();
  for (int y = 0; y < oriented_image.height(); ++y) {
    const float* source_row = stored.row(0) + y * y_stride;
    float* destination_row =
        oriented_image.row(orientation.flip_y ? oriented_image.height() - 1 - y : y);
    for (int x = 0; x < oriented_image.width(); ++x) destination_row[x] = source_row[x * x_stride];
    if (orientation.flip_x) std::reverse(destination_row, destination_row + oriented_image.width());
  }
  return oriented_image;
}

}  // namespace

void check_frame_size(const std::string& name, std::int64_t width, std::int64_t height) {
  if (std::max(width, height) <= kMaxFrameDimension && width * height <= kMaxFrameArea) return;
  throw_error(
      ErrorCode::kLimitExceeded,
      "{}: frames are {}x{} pixels; the limit is {} for width and height, and {} for the area",
      name, width, height, kMaxFrameDimension, kMaxFrameArea);
}

Size DisplayParameters::compute_display_size(Size stored_size) const {
  stored_size.width = std::max(static_cast<int>(std::lround(stored_size.width * pixel_aspect)), 1);
  return orientation.transpose ? transpose_size(stored_size) : stored_size;
}

LumaFrame::LumaFrame(ByteImageView luma, std::shared_ptr<const void> owner,
                     simd::IntensityTransform levels, DisplayParameters presentation)
    : luma_(luma), owner_(std::move(owner)), levels_(levels), presentation_(presentation) {
  const auto [width, height] = luma.size;
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxFrameDimension) {
    throw_error(ErrorCode::kInvalidVideo,
                "a frame is {}x{} pixels; width and height must be from 1 to {}", width, height,
                kMaxFrameDimension);
  }
  check_frame_size("the video", width, height);
}

Image render_region(const LumaFrame& frame, Region display_region, Size target_size) {
  const Orientation orientation = frame.presentation().orientation;
  ByteImageView luma = frame.luma();
  Region region = to_stored_region(display_region, orientation);
  if (frame.presentation().interlaced && luma.size.height > 1) {
    // Uses one field, so that all rows have the same capture time. Its rows are a quarter of their
    // spacing above the centres of the row pairs that they represent.
    luma.size.height /= 2;
    luma.stride *= 2;
    region.top += 0.25 / luma.size.height;
  }
  Image image(orientation.transpose ? transpose_size(target_size) : target_size);
  simd::resize_image(luma, region, frame.levels(), image);
  if (orientation == Orientation{}) return image;
  return orient_image(image, orientation);
}

Size compute_working_size(Size display_size, int area) {
  assert(display_size.width > 0 && display_size.height > 0 && area > 0);
  constexpr double kMinDimension = 16;
  const double max_dimension = std::max(area / kMinDimension, kMinDimension);
  const auto compute_dimension = [&](double length, double other) {
    const double exact = std::clamp(std::sqrt(area * length / other), kMinDimension, max_dimension);
    return 4 * static_cast<int>(std::lround(exact / 4));
  };
  return {compute_dimension(display_size.width, display_size.height),
          compute_dimension(display_size.height, display_size.width)};
}

}  // namespace kinema
