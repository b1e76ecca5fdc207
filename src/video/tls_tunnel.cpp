#include "video/tls_tunnel.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

// An AVIOContext has one buffer for both directions, so this file calls its unbuffered callbacks.

namespace kinema {
namespace {

using Buffer = std::array<std::uint8_t, 1 << 14>;

/// Returns false if `is_closing` is set before `descriptor` has one of `events`.
bool wait_for_events(int descriptor, std::int16_t events, const std::atomic<bool>& is_closing) {
  constexpr int kPollTimeoutMilliseconds = 50;
  for (pollfd request{descriptor, events, 0}; !is_closing;) {
    if (poll(&request, 1, kPollTimeoutMilliseconds) > 0) return true;
  }
  return false;
}

}  // namespace

TlsTunnel::TlsTunnel(AVIOInterruptCB connect_interrupt, const Connect& connect)
    : connect_interrupt_(connect_interrupt),
      listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  server_ = connect({handle_interrupt_poll, this});
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto* generic_address = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_.get(), generic_address, size) != 0 || listen(listener_.get(), 1) != 0 ||
      getsockname(listener_.get(), generic_address, &size) != 0)
    ffmpeg::check_status(AVERROR(errno), "a loopback port for RTSPS", "cannot be opened",
                         ErrorCode::kIo);
  port_ = ntohs(address.sin_port);
  thread_ = std::thread([this] {
    if (!wait_for_events(listener_.get(), POLLIN, is_closing_)) return;
    client_.emplace(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    relay_responses();
    client_.reset();
  });
}

TlsTunnel::~TlsTunnel() {
  is_closing_ = true;
  thread_.join();
}

/// FFmpeg polls this while a read waits for the server, and offers no other way to multiplex.
int TlsTunnel::handle_interrupt_poll(void* self) {
  TlsTunnel& tunnel = *static_cast<TlsTunnel*>(self);
  if (tunnel.port_ == 0)
    return tunnel.connect_interrupt_.callback(tunnel.connect_interrupt_.opaque);
  if (tunnel.client_ && !tunnel.is_writing_) tunnel.relay_requests();
  return static_cast<int>(tunnel.is_closing_.load());
}

void TlsTunnel::relay_responses() {
  Buffer buffer;
  for (int size = 0;
       (size = server_->read_packet(server_->opaque, buffer.data(), buffer.size())) > 0;) {
    for (ssize_t offset = 0; offset < size;) {
      if (!wait_for_events(client_->get(), POLLOUT, is_closing_)) return;
      const ssize_t sent_size = send(client_->get(), &buffer[offset], size - offset, MSG_NOSIGNAL);
      if (sent_size < 0) return;
      offset += sent_size;
    }
  }
}

void TlsTunnel::relay_requests() {
  Buffer buffer;
  const ssize_t size = recv(client_->get(), buffer.data(), buffer.size(), 0);
  if (size <= 0) return;
  is_writing_ = true;
  if (server_->write_packet(server_->opaque, buffer.data(), static_cast<int>(size)) < 0)
    is_closing_ = true;
  is_writing_ = false;
}

}  // namespace kinema
