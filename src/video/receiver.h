#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "kinema/live.h"
#include "video/connection.h"
#include "video/decoder.h"
#include "video/packet_queue.h"

namespace kinema {

/// A contiguous sequence of packets, with the state needed to decode it.
struct StreamSegment {
  Decoder decoder;
  /// In seconds: the segment's start time in the video, the unit of its timestamps, and the
  /// nominal time between frames.
  double start;
  double time_base;
  double frame_period;
  /// For a piped file, the timestamp in seconds at which a player's clock starts.
  std::optional<double> origin;
};

/// Receives packets from a live source, and reconnects after a disconnection. It uses a dedicated
/// thread outside the pool, because it mostly blocks on I/O and must never be starved.
class PacketReceiver {
 public:
  /// Throws if the first connection fails: an invalid address is not retried.
  PacketReceiver(LiveSource source, const ReadOptions& options);
  PacketReceiver(const PacketReceiver&) = delete;
  PacketReceiver& operator=(const PacketReceiver&) = delete;
  ~PacketReceiver();

  /// Blocks until a packet is available. Returns nullopt at end of stream, or once the source is
  /// stopped. After the last packet, throws if the source failed or was not restored in time.
  std::optional<QueuedPacket> pop_packet();
  /// Returns and resets the number of packets dropped because the queue was full.
  std::size_t pop_dropped_count() { return dropped_count_.exchange(0); }
  bool is_stopped() const { return is_closing_ || (source_.stop != nullptr && *source_.stop); }

 private:
  void run_receive_loop();
  void receive_packets();
  ffmpeg::UniqueHandle<AVPacket> read_packet();
  double compute_resume_time(double now) const;
  bool wait_for_capacity();
  bool reconnect();
  void connect();

  LiveSource source_;
  ReadOptions options_;
  std::atomic<bool> is_closing_ = false;
  std::atomic<std::size_t> dropped_count_ = 0;

  // Accessed only by `thread_` once it has started.
  std::optional<Connection> connection_;
  std::optional<double> first_arrival_time_;
  double last_arrival_time_ = 0;
  double received_seconds_ = 0;  // Seconds of video, outages included.

  std::mutex mutex_;
  std::condition_variable state_changed_;
  PacketQueue queue_;
  bool has_ended_ = false;
  std::exception_ptr failure_;

  std::thread thread_;
};

}  // namespace kinema
