#pragma once

#include <filesystem>
#include <optional>

#include "kinema/dataset.h"
#include "video/colour_reader.h"

namespace kinema::report {

/// Downscaled frames, stacked vertically in one image.
struct ThumbnailStrip {
  static constexpr double kFrameRate = 10;
  static constexpr int kMaxFrameCount = 20;

  Size frame_size;
  RgbImage image;

  int count_frames() const { return image.size.height / frame_size.height; }
};

/// Reads the middle of `interval`, or of the video if there is none, cropped to the region of
/// interest.
ThumbnailStrip read_thumbnail_strip(const std::filesystem::path& video,
                                    const std::optional<ClipInterval>& interval,
                                    const VideoOptions& options);

}  // namespace kinema::report
