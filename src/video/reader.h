#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "kinema/live.h"
#include "kinema/observer.h"
#include "kinema/video.h"
#include "kinema/video_input.h"
#include "video/luma_frame.h"

namespace kinema {

struct ReadOptions {
  VideoOptions video{};
  /// The resampling rate in frames per second. 0 yields every frame.
  double rate = 0;
  /// The maximum number of decoder threads. Small frames are decoded on the calling thread.
  int decoder_thread_count = 1;
  /// Receives warnings about corrupt data. May be null; otherwise it must outlive the reader.
  Observer* observer = nullptr;
  /// Skips the codec's deblocking filter: faster, but errors accumulate until the next key frame.
  bool skip_loop_filter = false;
  /// In seconds. If the source is seekable, most frames between the first frame and `start` are
  /// skipped. Frame::index then counts only the frames that were read.
  double read_first_frame = 0;
};

struct Frame {
  LumaFrame luma_frame;
  /// Seconds on a player's clock. The first frame is later than 0 if another stream starts first.
  double time = 0;
  /// The number of resampled frames that map to this frame; at least 1. It is clamped to
  /// FrameRateResampler::kMaxHoldSeconds in a long gap, so its sum does not measure time.
  int resampled_frame_count = 1;
  /// The zero-based index among all of the source's frames.
  std::int64_t index = 0;
};

/// Streams the frames of stored or live video, resampled by time.
class VideoReader {
 public:
  /// Decodes no frames, but throws for most files that cannot be read completely.
  explicit VideoReader(const VideoInput& video, const ReadOptions& options = {});
  /// Frames lost in an outage or dropped to bound latency leave a gap in the timestamps. A source
  /// that is stopped early may yield no frames.
  VideoReader(const LiveSource& source, const ReadOptions& options);
  VideoReader(VideoReader&&) noexcept;
  VideoReader& operator=(VideoReader&&) noexcept;
  ~VideoReader();

  /// Returns the next frame that the resampler selects, each frame at most once. There is at least
  /// one. Throws instead of returning nullopt if a large fraction of the video is missing.
  std::optional<Frame> read_frame();

  /// Returns the first frame's display size; later frames may differ. Headers can be wrong, so this
  /// decodes that frame and buffers it for `read_frame`.
  Size get_display_size();
  /// Returns the header's duration in seconds, which may be wrong; 0 if unknown.
  double get_expected_duration() const;
  /// Returns the end time of the last frame read, whether or not the resampler selected it.
  double get_elapsed_seconds() const;
  /// Returns the header's frame rate, in frames per second.
  double get_source_rate() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kinema
