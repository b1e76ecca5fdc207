#pragma once

#include <deque>
#include <set>

#include "video/ffmpeg.h"

namespace kinema {

/// Follows the video of an MPEG transport or program stream across changes of its PID, each of
/// which FFmpeg presents as a new stream. A stream that runs concurrently is never selected.
class StreamFollower {
 public:
  explicit StreamFollower(int stream_index) : stream_index_(stream_index) {}

  /// Takes each packet of any video stream, in demuxing order. Null signals the end of the input.
  void push(ffmpeg::UniqueHandle<AVPacket> packet);
  /// Returns the next packet of the followed video, or null if `push` must be called first.
  ffmpeg::UniqueHandle<AVPacket> pop();

 private:
  void switch_to_candidate();

  int stream_index_;
  std::int64_t last_position_ = -1;
  std::deque<ffmpeg::UniqueHandle<AVPacket>> output_;
  /// The packets of one other stream since the followed stream's last packet.
  std::deque<ffmpeg::UniqueHandle<AVPacket>> candidate_packets_;
  std::set<int> concurrent_streams_;
};

}  // namespace kinema
