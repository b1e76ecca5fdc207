#pragma once

#include "video/colour_reader.h"
#include "video/ffmpeg.h"

namespace kinema {

/// Converts decoded frames to RGB images in display orientation.
class ColourConverter {
 public:
  /// `path` identifies the video in error messages.
  explicit ColourConverter(std::filesystem::path path) : path_(std::move(path)) {}

  RgbImage convert(const AVFrame& frame, const DisplayParameters& presentation, Size target);

 private:
  /// The cache key of the scaler. sws_getCachedContext is not used because it loses a JPEG's colour
  /// range.
  struct ScalerParameters {
    Size source_size;
    Size target_size;
    int format = AV_PIX_FMT_NONE;
    int colour_matrix = 0;
    int is_full_range = 0;

    bool operator==(const ScalerParameters&) const = default;
  };
  void configure_scaler(const ScalerParameters& parameters);

  std::filesystem::path path_;
  ScalerParameters scaler_parameters_;
  ffmpeg::UniqueHandle<SwsContext> scaler_;
};

}  // namespace kinema
