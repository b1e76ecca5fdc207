#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>

#include "video/container.h"
#include "video/frame_rate_resampler.h"

namespace kinema {

/// Reads a few packets ahead of the decoder and marks the frames that the resampler cannot select.
/// The decoder then skips those that are not reference frames.
///
/// This assumes that each packet is one frame, displayed at the packet's pts. After the first
/// violation, no more packets are marked as discardable.
class FrameSkipper {
 public:
  struct Packet {
    ffmpeg::UniqueHandle<AVPacket> data;
    bool is_discardable = false;
  };

  FrameSkipper(Container& container, double rate);

  /// Returns the container's next packet; `data` is null at end of stream.
  Packet read();
  /// Call with each decoded `frame`. Returns the number of frames skipped immediately before it.
  int count_skipped_before(const AVFrame& frame);
  void stop() { is_active_ = false; }
  /// Stops skipping and clears the lookahead buffer, as required after a seek.
  void discard_buffered_packets();

 private:
  void read_ahead();
  bool can_discard(std::int64_t pts) const;

  Container& container_;
  FrameRateResampler resampler_;
  bool is_active_;
  std::deque<ffmpeg::UniqueHandle<AVPacket>> lookahead_;
  /// The pts of the last output frame, and of all later frames whose packets have been read.
  std::set<std::int64_t> pending_pts_;
  std::set<std::int64_t> discarded_pts_;
  std::optional<std::int64_t> first_output_pts_;
  std::int64_t max_sent_pts_ = AV_NOPTS_VALUE;
};

}  // namespace kinema
