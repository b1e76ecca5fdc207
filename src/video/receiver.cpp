#include "video/receiver.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/throw_error.h"
#include "video/timeline.h"

namespace kinema {
namespace {

/// A signal handler cannot notify a condition variable, so every wait polls the stop flag at this
/// interval.
constexpr std::chrono::milliseconds kStopPollInterval{50};

}  // namespace

PacketReceiver::PacketReceiver(LiveSource source, const ReadOptions& options)
    : source_(std::move(source)), options_(options) {
  try {
    connect();
  } catch (const Error&) {
    if (!is_stopped()) throw;
  }
  thread_ = std::thread(&PacketReceiver::run_receive_loop, this);
}

PacketReceiver::~PacketReceiver() {
  is_closing_ = true;
  thread_.join();
}

std::optional<QueuedPacket> PacketReceiver::pop_packet() {
  std::unique_lock lock(mutex_);
  while (queue_.empty() && !has_ended_ && !is_stopped())
    state_changed_.wait_for(lock, kStopPollInterval);
  if (is_stopped()) return std::nullopt;
  if (queue_.empty() && failure_) std::rethrow_exception(failure_);
  if (queue_.empty()) return std::nullopt;
  state_changed_.notify_all();
  return queue_.pop(get_monotonic_seconds());
}

void PacketReceiver::connect() {
  connection_.emplace(source_.address, [this] { return is_stopped(); });
}

void PacketReceiver::run_receive_loop() {
  std::exception_ptr failure;
  try {
    while (!is_stopped()) {
      receive_packets();
      if (!connection_->can_resume() || !reconnect()) break;
    }
  } catch (...) {
    failure = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  failure_ = failure;
  state_changed_.notify_all();
}

ffmpeg::UniqueHandle<AVPacket> PacketReceiver::read_packet() {
  try {
    return is_stopped() ? nullptr : connection_->read();
  } catch (const Error&) {
    if (connection_->can_resume()) return nullptr;
    throw;
  }
}

/// Returns the video time of a packet that arrives at `now` after an outage.
double PacketReceiver::compute_resume_time(double now) const {
  if (!first_arrival_time_) return 0;
  // A source that was delivering faster than real time is ahead of the wall clock.
  const double lead = received_seconds_ - (last_arrival_time_ - *first_arrival_time_);
  return lead > PacketQueue::kMaxLatencySeconds
             ? received_seconds_ + (now - last_arrival_time_)
             : std::max(received_seconds_, now - *first_arrival_time_);
}

/// Queues packets until the connection ends.
void PacketReceiver::receive_packets() {
  const Container& container = connection_->container();
  const VideoOptions& video = options_.video;
  const double frame_period =
      1 / video.fps.value_or(container.has_timestamps() ? container.get_frame_rate()
                                                        : video.default_fps);
  const double time_base = connection_->get_time_base();
  const auto origin =
      connection_->can_resume() ? std::nullopt : std::optional(container.get_origin());
  std::optional<Timeline> timeline;
  std::optional<double> last_timestamp;
  int stream_index = container.stream().index;
  double start = 0;
  std::shared_ptr<StreamSegment> segment;
  // The first segment starts with any packet, like a file; after a discontinuity, a key frame is
  // required.
  bool needs_key_frame = first_arrival_time_.has_value();
  while (auto packet = read_packet()) {
    const double now = get_monotonic_seconds();
    std::optional<double> timestamp;
    if (packet->dts != AV_NOPTS_VALUE && !video.fps) timestamp = packet->dts * time_base;
    const bool has_restarted =
        timestamp && last_timestamp && connection_->is_restart(*timestamp - *last_timestamp);
    if (timestamp) last_timestamp = timestamp;
    if (!timeline || has_restarted) {
      start = compute_resume_time(now);
      timeline.emplace(frame_period);
    }
    first_arrival_time_ = first_arrival_time_.value_or(now);
    const double time = start + timeline->assign_frame_time(timestamp);
    received_seconds_ = start + timeline->get_end_time();

    const bool is_new_stream =
        std::exchange(stream_index, packet->stream_index) != packet->stream_index;
    if (!wait_for_capacity() || has_restarted || is_new_stream) {
      segment.reset();
      needs_key_frame = true;
    }
    last_arrival_time_ = get_monotonic_seconds();
    if (!segment && needs_key_frame && (packet->flags & AV_PKT_FLAG_KEY) == 0) continue;
    if (!segment)
      segment = std::make_shared<StreamSegment>(
          StreamSegment{Decoder(container, options_), time, time_base, frame_period, origin});
    const std::lock_guard lock(mutex_);
    queue_.push({std::move(packet), segment, time, now});
    state_changed_.notify_all();
  }
}

/// Returns false if packets were dropped to free capacity.
bool PacketReceiver::wait_for_capacity() {
  std::unique_lock lock(mutex_);
  if (!queue_.is_full()) return true;
  const std::size_t dropped_count = queue_.handle_overflow();
  dropped_count_ += dropped_count;
  while (queue_.is_full() && !is_stopped()) state_changed_.wait_for(lock, kStopPollInterval);
  return dropped_count == 0;
}

bool PacketReceiver::reconnect() {
  constexpr double kInitialBackoffSeconds = 0.25;
  constexpr double kMaxBackoffSeconds = 4;
  connection_.reset();
  if (is_stopped()) return false;
  const auto log_warning = [&](std::string_view message) {
    options_.observer->warn(fmt::format("{}: {}", get_display_name(source_.address), message));
  };
  const double disconnect_time = get_monotonic_seconds();
  const double deadline = disconnect_time + source_.reconnect_timeout_seconds;
  if (deadline > disconnect_time)
    log_warning(fmt::format("connection lost at {:.1f} s; reconnecting", received_seconds_));
  for (double backoff_seconds = kInitialBackoffSeconds; get_monotonic_seconds() < deadline;
       backoff_seconds = std::min(2 * backoff_seconds, kMaxBackoffSeconds)) {
    const double retry_time = std::min(get_monotonic_seconds() + backoff_seconds, deadline);
    while (get_monotonic_seconds() < retry_time && !is_stopped())
      std::this_thread::sleep_for(kStopPollInterval);
    if (is_stopped()) return false;
    try {
      connect();
    } catch (const Error&) {
      continue;
    }
    log_warning(
        fmt::format("reconnected after {:.1f} s", get_monotonic_seconds() - disconnect_time));
    return true;
  }
  if (is_stopped()) return false;
  throw_error(ErrorCode::kIo, "{}: connection lost at {:.1f} s, and not restored within {} s",
              get_display_name(source_.address), received_seconds_,
              source_.reconnect_timeout_seconds);
}

}  // namespace kinema
