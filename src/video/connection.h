#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "video/container.h"
#include "video/pipe.h"
#include "video/tls_tunnel.h"

namespace kinema {

/// Returns the time of a monotonic clock, in seconds.
double get_monotonic_seconds();

/// One connection to a live source, until end of stream or disconnection.
class Connection {
 public:
  /// Blocking calls, here and in `read`, return soon after `is_cancelled` returns true.
  Connection(const std::string& address, std::function<bool()> is_cancelled);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Returns the next packet, or null at end of stream. Some connection failures throw instead.
  ffmpeg::UniqueHandle<AVPacket> read();

  const Container& container() const { return *container_; }
  /// The unit of the packets' timestamps, in seconds.
  double get_time_base() const;
  /// False if reconnecting would yield no data, or repeat the same video.
  bool can_resume() const { return can_resume_; }
  /// Whether a step of `timestamp_delta` seconds means that the sender's clock has restarted, so
  /// that only the arrival time measures the outage.
  bool is_restart(double timestamp_delta) const;

 private:
  ffmpeg::UniqueHandle<AVFormatContext> open_pipe(const std::string& address);
  ffmpeg::UniqueHandle<AVFormatContext> open_camera(const std::string& device);
  ffmpeg::UniqueHandle<AVFormatContext> open_network(const std::string& address);
  ffmpeg::UniqueHandle<AVFormatContext> open_rtsps(const std::string& url);
  ffmpeg::UniqueHandle<AVIOContext> open_socket(const std::string& url, int flags,
                                                const AVIOInterruptCB& interrupt) const;
  ffmpeg::UniqueHandle<AVFormatContext> open_with_demuxer(const char* demuxer_name,
                                                          const std::string& address,
                                                          const std::string& options);
  AVIOInterruptCB make_interrupt_callback();
  bool uses_arrival_timestamps() const;

  std::string name_;
  std::function<bool()> is_cancelled_;
  std::atomic<double> deadline_;  // Atomic: FFmpeg may read it from its own thread.
  std::string_view protocol_whitelist_;
  bool can_resume_ = true;
  std::optional<PipeReader> pipe_;
  ffmpeg::UniqueHandle<AVIOContext> socket_;
  std::optional<TlsTunnel> tunnel_;
  std::optional<Container> container_;
};

}  // namespace kinema
