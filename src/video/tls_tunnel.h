#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <thread>

#include "video/ffmpeg.h"
#include "video/unique_descriptor.h"

namespace kinema {

/// Relays one client on a loopback port to a TLS connection, which is established first.
class TlsTunnel {
 public:
  /// Opens the connection for reading and writing, with the given interrupt callback.
  using Connect = std::function<ffmpeg::UniqueHandle<AVIOContext>(const AVIOInterruptCB&)>;

  /// `connect_interrupt` applies until `connect` returns.
  TlsTunnel(AVIOInterruptCB connect_interrupt, const Connect& connect);
  TlsTunnel(const TlsTunnel&) = delete;
  TlsTunnel& operator=(const TlsTunnel&) = delete;
  ~TlsTunnel();

  int port() const { return port_; }

 private:
  static int handle_interrupt_poll(void* self);
  void relay_responses();
  void relay_requests();

  AVIOInterruptCB connect_interrupt_;
  std::atomic<bool> is_closing_ = false;
  bool is_writing_ = false;
  UniqueDescriptor listener_;
  int port_ = 0;
  std::optional<UniqueDescriptor> client_;
  ffmpeg::UniqueHandle<AVIOContext> server_;
  std::thread thread_;
};

}  // namespace kinema
