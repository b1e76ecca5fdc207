#include "video/connection.h"

#include <dlfcn.h>
#include <libavdevice/version.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

#include "core/throw_error.h"
#include "kinema/live.h"
#include "video/address.h"
#include "video/timeline.h"

namespace kinema {
namespace {

/// A camera or server that sends no data for this many seconds is treated as disconnected.
constexpr double kReadTimeoutSeconds = 10;

/// Maps each URL scheme to the protocols that FFmpeg may use for it. None of them reads local
/// files.
const std::map<std::string, std::string_view>& get_protocol_whitelists() {
  static const std::map<std::string, std::string_view> kProtocols = {
      {"http", "http,https,tls,tcp,httpproxy"},
      {"https", "https,tls,tcp,httpproxy"},
      {"rtmp", "rtmp,tcp"},
      {"rtmps", "rtmps,tls,tcp,httpproxy"},
      {"rtsp", "rtp,udp,tcp"},
      {"rtsps", "tls,tcp,httpproxy"},
      {"srt", "srt"},
      {"tcp", "tcp"},
      {"udp", "udp"}};
  return kProtocols;
}

/// An AVDictionary, parsed from "key=value key=value".
struct FfmpegOptions {
  explicit FfmpegOptions(const std::string& text) {
    av_dict_parse_string(&entries, text.c_str(), "=", " ", 0);
  }
  FfmpegOptions(const FfmpegOptions&) = delete;
  FfmpegOptions& operator=(const FfmpegOptions&) = delete;
  ~FfmpegOptions() { av_dict_free(&entries); }

  AVDictionary* entries = nullptr;
};

/// Loads libavdevice on demand for cameras: linking it and its dependencies would slow the startup
/// of every command.
void load_device_library() {
  constexpr char kLibrary[] = "libavdevice.so." AV_STRINGIFY(LIBAVDEVICE_VERSION_MAJOR);
  void* library = dlopen(kLibrary, RTLD_LAZY);
  void* register_devices = library != nullptr ? dlsym(library, "avdevice_register_all") : nullptr;
  if (register_devices == nullptr)
    throw_error(ErrorCode::kIo, "reading a camera needs FFmpeg's {}, which cannot be loaded",
                kLibrary);
  reinterpret_cast<void (*)()>(register_devices)();
}

ffmpeg::UniqueHandle<AVPacket> clone_packet(const AVPacket& packet) {
  auto copy = ffmpeg::take_ownership(av_packet_alloc());
  if (av_new_packet(copy.get(), packet.size) < 0 || av_packet_copy_props(copy.get(), &packet) < 0) {
    throw std::bad_alloc();
  }
  std::memcpy(copy->data, packet.data, packet.size);
  return copy;
}

}  // namespace

double get_monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Connection::Connection(const std::string& address, std::function<bool()> is_cancelled)
    : name_(get_display_name(address)),
      is_cancelled_(std::move(is_cancelled)),
      deadline_(get_monotonic_seconds() + kReadTimeoutSeconds) {
  ffmpeg::install_log_callback();
  std::error_code ignored_error;
  const bool is_standard_input = address == "-" || address == "/dev/stdin";
  if (is_standard_input && isatty(STDIN_FILENO) != 0)
    throw_error(ErrorCode::kInvalidArgument, "standard input is a terminal; pipe a video into it");
  auto format = is_standard_input                                  ? open_pipe("")
                : !parse_scheme(address).empty()                   ? open_network(address)
                : std::filesystem::is_fifo(address, ignored_error) ? open_pipe(address)
                                                                   : open_camera(address);
  // FFmpeg's default would delay the first 5 s of some formats.
  format->max_analyze_duration = AV_TIME_BASE / 2;
  container_.emplace(name_, std::move(format));
  if (container_->has_format("rtsp") && container_->get_expected_duration() > 0)
    can_resume_ = false;
}

ffmpeg::UniqueHandle<AVFormatContext> Connection::open_pipe(const std::string& address) {
  can_resume_ = false;
  return open_format(pipe_.emplace(address, is_cancelled_).io_context(), name_);
}

ffmpeg::UniqueHandle<AVFormatContext> Connection::open_camera(const std::string& device) {
  load_device_library();
  return open_with_demuxer("video4linux2", device, "");
}

ffmpeg::UniqueHandle<AVFormatContext> Connection::open_network(const std::string& address) {
  const std::string scheme = parse_scheme(address);
  const auto protocols = get_protocol_whitelists().find(scheme);
  if (protocols == get_protocol_whitelists().end()) {
    throw_error(ErrorCode::kInvalidArgument,
                "{}: the URL scheme must be RTSP, HTTP, RTMP, SRT, TCP or UDP", name_);
  }
  const std::string url = scheme + address.substr(scheme.size());
  protocol_whitelist_ = protocols->second;
  if (scheme == "rtsps") return open_rtsps(url);
  if (scheme == "rtsp") {
    // Prefers TCP: UDP packet loss would corrupt frames.
    return open_with_demuxer(
        "rtsp", url,
        fmt::format("protocol_whitelist={} rtsp_flags=prefer_tcp allowed_media_types=video",
                    protocol_whitelist_));
  }
  socket_ = open_socket(url, AVIO_FLAG_READ, make_interrupt_callback());
  can_resume_ = !scheme.starts_with("http") || avio_size(socket_.get()) <= 0;
  return open_format(*socket_, name_);
}

/// FFmpeg 5's RTSP demuxer cannot verify a certificate, so it sends plain RTSP through a tunnel.
ffmpeg::UniqueHandle<AVFormatContext> Connection::open_rtsps(const std::string& url) {
  constexpr int kDefaultPort = 322;
  std::vector<char> credentials(url.size()), host(url.size()), path(url.size());
  const auto capacity = static_cast<int>(url.size());
  int port = -1;
  av_url_split(nullptr, 0, credentials.data(), capacity, host.data(), capacity, &port, path.data(),
               capacity, url.c_str());
  const bool is_ipv6 = std::strchr(host.data(), ':') != nullptr;
  const std::string server_url =
      fmt::format("tls://{}:{}", is_ipv6 ? fmt::format("[{}]", host.data()) : host.data(),
                  port < 0 ? kDefaultPort : port);
  tunnel_.emplace(make_interrupt_callback(), [&](const AVIOInterruptCB& interrupt) {
    return open_socket(server_url, AVIO_FLAG_READ_WRITE, interrupt);
  });
  return open_with_demuxer(
      "rtsp",
      fmt::format("rtsp://{}{}127.0.0.1:{}{}", credentials.data(),
                  credentials[0] == '\0' ? "" : "@", tunnel_->port(), path.data()),
      "protocol_whitelist=tcp rtsp_transport=tcp allowed_media_types=video");
}

ffmpeg::UniqueHandle<AVIOContext> Connection::open_socket(const std::string& url, int flags,
                                                          const AVIOInterruptCB& interrupt) const {
  FfmpegOptions options(fmt::format("protocol_whitelist={} tls_verify=1", protocol_whitelist_));
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (const char* certificates = std::getenv("SSL_CERT_FILE"); certificates && *certificates)
    av_dict_set(&options.entries, "ca_file", certificates, 0);
  AVIOContext* socket = nullptr;
  const int status = avio_open2(&socket, url.c_str(), flags, &interrupt, &options.entries);
  const bool failed_tls = parse_scheme(url).ends_with('s') && status == AVERROR(EIO);
  ffmpeg::check_status(
      status, name_,
      failed_tls ? "cannot be opened, or its certificate is not trusted for this host name"
                 : "cannot be opened",
      ErrorCode::kIo);
  return ffmpeg::take_ownership(socket);
}

ffmpeg::UniqueHandle<AVFormatContext> Connection::open_with_demuxer(const char* demuxer_name,
                                                                    const std::string& address,
                                                                    const std::string& options) {
  const AVInputFormat* demuxer = av_find_input_format(demuxer_name);
  if (demuxer == nullptr)
    throw_error(ErrorCode::kInvalidVideo, "{}: this build of FFmpeg has no {} input", name_,
                demuxer_name);
  AVFormatContext* format = ffmpeg::take_ownership(avformat_alloc_context()).release();
  format->interrupt_callback = make_interrupt_callback();
  const bool is_camera = parse_scheme(address).empty();
  if (is_camera) format->flags |= AVFMT_FLAG_NONBLOCK;
  FfmpegOptions dictionary(options);
  // This frees the context on failure. FFmpeg's log is not quoted, because it may contain the URL.
  ffmpeg::check_status(avformat_open_input(&format, address.c_str(), demuxer, &dictionary.entries),
                       name_, is_camera ? "cannot be opened as a camera" : "cannot be opened",
                       ErrorCode::kIo);
  return ffmpeg::take_ownership(format);
}

AVIOInterruptCB Connection::make_interrupt_callback() {
  const auto should_interrupt = [](void* self) {
    const Connection& connection = *static_cast<Connection*>(self);
    return static_cast<int>(connection.is_cancelled_() ||
                            get_monotonic_seconds() > connection.deadline_);
  };
  return {should_interrupt, this};
}

/// The MJPEG streams of web cameras have neither timestamps nor a frame rate.
bool Connection::uses_arrival_timestamps() const {
  return socket_ && container_->has_format("mpjpeg");
}

bool Connection::is_restart(double timestamp_delta) const {
  // A true pause of more than the read timeout would have ended the connection.
  return can_resume_ &&
         (timestamp_delta < -kClockResetSeconds ||
          (container_->can_be_concatenated() && timestamp_delta > kReadTimeoutSeconds));
}

double Connection::get_time_base() const {
  return uses_arrival_timestamps() ? 1.0 / AV_TIME_BASE : av_q2d(container_->stream().time_base);
}

ffmpeg::UniqueHandle<AVPacket> Connection::read() {
  deadline_ = get_monotonic_seconds() + kReadTimeoutSeconds;
  auto packet = container_->read();
  if (!packet) return nullptr;
  if (uses_arrival_timestamps())
    packet->pts = packet->dts = std::llround(get_monotonic_seconds() * AV_TIME_BASE);
  // V4L2 packets reference the device's few buffers, which are freed when it is closed.
  return container_->has_format("video4linux2") ? clone_packet(*packet) : std::move(packet);
}

}  // namespace kinema
