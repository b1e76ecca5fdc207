#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>

#include "kinema/observer.h"

namespace kinema {

/// A region of interest, in pixels of a video's first frame as displayed, from its top left corner.
struct Roi {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

struct VideoOptions {
  /// If given, frame n of any video is at n / `fps` seconds, whatever rate or timestamps it states.
  std::optional<double> fps = std::nullopt;
  /// Accepts, with a warning, a video that decodes to much less than the duration in its header.
  bool allow_partial = false;
  /// Analyses this region as if it were the full frame.
  std::optional<Roi> roi = std::nullopt;
  /// Without `fps`, the frame rate of video that states none, such as an image directory. Unlike
  /// `fps` it never changes valid timestamps, so it suits a rate that a model has stored.
  double default_fps = 25;
  /// If not 0, the frame size that `roi` refers to. It is scaled for video of another size.
  int roi_frame_width = 0;
  int roi_frame_height = 0;

  /// Returns the options for a clip with its own `image_rate`, which replaces both rates.
  VideoOptions apply_image_rate(std::optional<double> image_rate) const {
    VideoOptions options = *this;
    if (image_rate) options.fps = std::nullopt;
    options.default_fps = image_rate.value_or(default_fps);
    return options;
  }
  /// Returns `roi` in pixels of a frame of this size. Throws if its aspect ratio does not match.
  std::optional<Roi> scale_roi(int frame_width, int frame_height,
                               const std::string& video_name) const;
};

/// An inclusive range of 0-based frame indices.
struct FrameRange {
  std::int64_t first = 0;
  std::int64_t last = std::numeric_limits<std::int64_t>::max();
};

struct VideoInfo {
  /// As displayed: after any rotation flag, and with square pixels.
  int width = 0;
  int height = 0;
  /// As decoded, whatever the header says.
  std::int64_t frame_count = 0;
  /// The end time of the last frame, in seconds on a player's clock.
  double duration = 0;
  /// Mean frames per second.
  double frame_rate = 0;
  /// FFmpeg's name for the codec, such as "h264".
  std::string codec;
};

/// Decodes all frames of a video file, an image stack or a directory of numbered images.
VideoInfo inspect_video(const std::filesystem::path& path, const VideoOptions& options = {},
                        Observer& observer = Observer::get_null_observer());

}  // namespace kinema
