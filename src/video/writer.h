#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "core/image.h"

namespace kinema {

/// kGrey has one byte per pixel and kRgb three, from 0 (black) to 255.
enum class PixelFormat { kGrey, kRgb };

/// kHigh increases file size and encoding time. It keeps thin coloured overlays sharp and avoids
/// ghosting artefacts.
enum class EncodingQuality { kStandard, kHigh };

/// GIF frames are buffered on the disk until the palette is fitted, and viewers load all of them
/// into memory.
inline constexpr int kMaxGifFrameCount = 3000;

bool is_gif(const std::filesystem::path& path);

/// Encodes frames to a video file. The output is deterministic on one machine.
///
/// .mp4, .mov, .mkv and .avi use H.264, or MPEG-4 if FFmpeg has neither libx264 nor libopenh264.
/// .webm uses VP9. A .gif loops, and has a palette that is fitted to its frames.
class VideoWriter {
 public:
  /// The extension of `path` selects the format. Except for GIF, the width and height of `size`
  /// must be even.
  VideoWriter(const std::filesystem::path& path, Size size, double rate, PixelFormat format,
              EncodingQuality quality = EncodingQuality::kStandard);
  ~VideoWriter();

  /// False for MPEG-4.
  bool has_browser_codec() const;
  /// Adds a frame of the writer's size and format.
  void write(ByteImageView image);
  /// Finalizes the file. The output path is not modified before this call.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kinema
