#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/image.h"
#include "simd/resize.h"

namespace kinema {

/// The maximum width and height of a frame, in pixels.
inline constexpr int kMaxFrameDimension = 16384;
/// The maximum number of pixels in a frame.
inline constexpr int kMaxFrameArea = 8192 * 8192;

/// Throws if a frame of the video `name` exceeds kMaxFrameDimension or kMaxFrameArea.
void check_frame_size(const std::string& name, std::int64_t width, std::int64_t height);

/// Levels that map black to 0 and white to 1.
inline constexpr simd::IntensityTransform kFullRange{1.F / 255, 0};
inline constexpr simd::IntensityTransform kLimitedRange{1.F / 219, -16.F / 219};

/// The transform from stored to displayed pixels: first the transposition, then the flips.
struct Orientation {
  bool transpose = false;
  bool flip_x = false;
  bool flip_y = false;

  bool operator==(const Orientation&) const = default;
};

/// How to display the stored pixels.
struct DisplayParameters {
  Orientation orientation{};
  /// A stored pixel's width divided by its height.
  double pixel_aspect = 1;
  /// Odd and even rows were captured at different times.
  bool interlaced = false;

  Size compute_display_size(Size stored_size) const;
};

/// One frame's 8-bit luma at the source resolution. Copies share the immutable pixels, so any
/// thread may read them.
class LumaFrame {
 public:
  /// `owner` keeps `luma` alive. If it is null, `luma` must outlive every copy.
  LumaFrame(ByteImageView luma, std::shared_ptr<const void> owner,
            simd::IntensityTransform levels = kFullRange, DisplayParameters presentation = {});

  ByteImageView luma() const { return luma_; }
  simd::IntensityTransform levels() const { return levels_; }
  const DisplayParameters& presentation() const { return presentation_; }
  Size get_display_size() const { return presentation_.compute_display_size(luma_.size); }

 private:
  ByteImageView luma_;
  std::shared_ptr<const void> owner_;
  simd::IntensityTransform levels_;
  DisplayParameters presentation_;
};

/// Resizes `display_region` of `frame`, in display orientation, to `target_size`. Values range from
/// 0 (black) to 1 (white). The image's borders are not extended.
Image render_region(const LumaFrame& frame, Region display_region, Size target_size);

/// Returns a size of about `area` pixels with the aspect ratio of `display_size`. Width and height
/// are multiples of 4 and at least 16; a more extreme aspect ratio is clamped to preserve the area.
Size compute_working_size(Size display_size, int area);

}  // namespace kinema
