#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "video/ffmpeg.h"
#include "video/luma_frame.h"
#include "video/reader.h"

namespace kinema {

/// A decoder's output frame. `frame` is null at end of stream.
struct DecodedFrame {
  ffmpeg::UniqueHandle<AVFrame> frame;
  DisplayParameters presentation;
  double time = 0;
  std::int64_t index = 0;

  explicit operator bool() const { return frame != nullptr; }
  Size get_display_size() const {
    return presentation.compute_display_size({frame->width, frame->height});
  }
};

/// A source of decoded frames, whose times are not negative and strictly increase.
class FrameSource {
 public:
  struct Header {
    double duration = 0;
    double rate = 0;
    std::string codec;
  };

  virtual ~FrameSource() = default;
  virtual Header get_header() const = 0;
  /// The first call returns a frame or throws, unless a live source is stopped first. Frames that
  /// the resampler cannot select may be skipped.
  virtual DecodedFrame read_frame() = 0;
  /// Returns the end time of the latest frame, in seconds.
  virtual double get_elapsed_seconds() const = 0;
};

std::unique_ptr<FrameSource> open_source(const VideoInput& video, ReadOptions options);
std::unique_ptr<FrameSource> open_live_source(const LiveSource& source, ReadOptions options);

/// `options.observer` must not be null.
std::unique_ptr<FrameSource> open_video_file(const std::filesystem::path& path,
                                             const ReadOptions& options);

/// Validates `options`, and replaces a null observer.
void prepare_read_options(ReadOptions& options);
/// Throws unless `fps`, the rate of frames without timestamps, is from 0.001 to 100000.
void check_frame_rate(double fps);
/// Reports a substantial loss of frames: throws, or only warns if `options.video.allow_partial` is
/// set.
void report_partial_video(const std::filesystem::path& path, std::string_view description,
                          const ReadOptions& options);
/// Calls `report_partial_video` if `decoded_count` is less than half of `stored_count`, and throws
/// if it is 0.
void check_frames_decoded(const std::filesystem::path& path, std::int64_t decoded_count,
                          std::int64_t stored_count, const ReadOptions& options);

}  // namespace kinema
