#pragma once

#include <filesystem>

#include "video/ffmpeg.h"
#include "video/luma_frame.h"

namespace kinema {

/// Writes `frame.width` values of an integer `component` that is not subsampled to `row`.
void read_component_row(const AVFrame& frame, int component, int y, std::uint16_t* row);

/// Whether luma is full range (0 to 255) rather than limited range (16 to 235).
bool has_full_range(const AVFrame& frame);

/// Converts decoded frames to LumaFrames. Planar 8-bit luma, the common case, is shared without a
/// copy.
class LumaExtractor {
 public:
  /// `path` identifies the video in error messages.
  explicit LumaExtractor(std::filesystem::path path) : path_(std::move(path)) {}

  LumaFrame extract(ffmpeg::UniqueHandle<AVFrame> frame, const DisplayParameters& presentation);

 private:
  void convert_to_grey(const AVFrame& frame, AVFrame& grey);

  std::filesystem::path path_;
  ffmpeg::UniqueHandle<SwsContext> scaler_;
};

}  // namespace kinema
