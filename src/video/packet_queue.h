#pragma once

#include <cstddef>
#include <deque>
#include <memory>

#include "video/ffmpeg.h"

namespace kinema {

struct StreamSegment;

/// A packet that is queued for decoding.
struct QueuedPacket {
  ffmpeg::UniqueHandle<AVPacket> packet;
  /// The contiguous stream segment that contains the packet.
  std::shared_ptr<StreamSegment> segment;
  /// In seconds: `time` on the video clock, `arrival_time` on the monotonic clock.
  double time = 0;
  double arrival_time = 0;
  /// The frame must be decoded, as it may be a reference frame, but is not analysed.
  bool is_late = false;

  /// Returns the video time minus the arrival time, which is constant for a real-time source.
  double compute_clock_offset() const { return time - arrival_time; }
};

/// Buffers received packets until they are analysed, and decides when to drop frames.
///
/// A piped file must lose no frames however slow the analysis is, and the latency of a camera must
/// stay bounded. The delivery rate distinguishes them: only a real-time source delivers one second
/// of video per second while the queue has free capacity.
class PacketQueue {
 public:
  /// Frames are dropped once a packet of a real-time source has been queued for this many seconds.
  static constexpr double kMaxLatencySeconds = 2;
  static constexpr double kMaxBufferedSeconds = 60;
  static constexpr std::size_t kMaxBufferedBytes = std::size_t{64} << 20;

  bool empty() const { return packets_.empty(); }
  bool is_full() const;
  void push(QueuedPacket queued_packet);
  QueuedPacket pop(double now);

  /// Call when the queue is full. For a real-time source, drops all packets and returns their
  /// count. Otherwise returns 0, and the caller must block the source.
  std::size_t handle_overflow();

 private:
  bool is_source_real_time() const;

  std::deque<QueuedPacket> packets_;
  std::size_t byte_count_ = 0;
  bool is_dropping_ = false;
  double baseline_clock_offset_ = 0;
  /// The source was blocked by backpressure, so its delivery rate is uninformative until the queue
  /// is empty.
  bool is_source_throttled_ = false;
};

}  // namespace kinema
