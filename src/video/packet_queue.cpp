#include "video/packet_queue.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace kinema {

bool PacketQueue::is_full() const {
  return packets_.size() > 1 &&
         (byte_count_ > kMaxBufferedBytes ||
          packets_.back().time - packets_.front().time > kMaxBufferedSeconds);
}

void PacketQueue::push(QueuedPacket queued_packet) {
  if (empty() || is_dropping_) baseline_clock_offset_ = queued_packet.compute_clock_offset();
  byte_count_ += queued_packet.packet->size;
  packets_.push_back(std::move(queued_packet));
}

QueuedPacket PacketQueue::pop(double now) {
  assert(!empty());
  // Hysteresis: dropping continues until the latency is this low, so that the analysed video has
  // few gaps.
  constexpr double kTargetLatencySeconds = 0.25;
  const double latency = now - packets_.front().arrival_time;
  // If no packet arrived recently, the source may have ended, and the queue can drain without
  // drops.
  const bool is_source_active = now - packets_.back().arrival_time < kMaxLatencySeconds;
  is_dropping_ =
      is_source_active && (is_dropping_ ? latency > kTargetLatencySeconds
                                        : latency > kMaxLatencySeconds && is_source_real_time());

  QueuedPacket queued_packet = std::move(packets_.front());
  packets_.pop_front();
  byte_count_ -= queued_packet.packet->size;
  queued_packet.is_late = is_dropping_;
  is_source_throttled_ &= !empty();
  return queued_packet;
}

std::size_t PacketQueue::handle_overflow() {
  is_source_throttled_ = !is_source_real_time();
  if (is_source_throttled_) return 0;
  byte_count_ = 0;
  return std::exchange(packets_, {}).size();
}

bool PacketQueue::is_source_real_time() const {
  // Cumulatively, a stream may lead by its initial burst, or lag by the duration of one batch.
  constexpr double kMaxLeadSeconds = 10;
  constexpr double kMaxLagSeconds = 3;
  const QueuedPacket& last = packets_.back();
  const double clock_drift = last.compute_clock_offset() - baseline_clock_offset_;
  if (is_source_throttled_ || clock_drift > kMaxLeadSeconds || clock_drift < -kMaxLagSeconds)
    return false;

  // The recent speed is measured from the last packet that arrived at least kMaxLatencySeconds
  // before `last`, which ends a batch.
  constexpr double kMinSpeedRatio = 0.8;
  constexpr double kMaxSpeedRatio = 1.25;
  auto first = std::ranges::upper_bound(packets_, last.arrival_time - kMaxLatencySeconds, {},
                                        &QueuedPacket::arrival_time);
  if (first != packets_.begin()) --first;
  const double video_seconds = last.time - first->time;
  const double wall_seconds = last.arrival_time - first->arrival_time;
  return video_seconds > kMinSpeedRatio * wall_seconds &&
         video_seconds < kMaxSpeedRatio * wall_seconds;
}

}  // namespace kinema
