#include "video/stream_follower.h"

#include <algorithm>
#include <utility>

namespace kinema {

// The demuxer holds a stream's last packets until that PID recurs or the input ends. Such a stale
// packet is recognized by its byte position.
void StreamFollower::push(ffmpeg::UniqueHandle<AVPacket> packet) {
  // The packets of concurrent streams are interleaved in much shorter runs.
  constexpr std::size_t kSwitchPacketCount = 32;
  if (!packet) {
    switch_to_candidate();
    return;
  }
  const AVPacket* candidate = candidate_packets_.empty() ? nullptr : candidate_packets_[0].get();
  if (packet->stream_index == stream_index_) {
    if (candidate != nullptr && packet->pos > candidate->pos) {
      concurrent_streams_.insert(candidate->stream_index);
      candidate_packets_.clear();
    }
    last_position_ = std::max(last_position_, packet->pos);
    output_.push_back(std::move(packet));
  } else if (candidate != nullptr ? packet->stream_index == candidate->stream_index
                                  : packet->pos > last_position_ &&
                                        !concurrent_streams_.contains(packet->stream_index)) {
    candidate_packets_.push_back(std::move(packet));
    if (candidate_packets_.size() == kSwitchPacketCount) switch_to_candidate();
  }
}

ffmpeg::UniqueHandle<AVPacket> StreamFollower::pop() {
  if (output_.empty()) return nullptr;
  auto packet = std::move(output_.front());
  output_.pop_front();
  return packet;
}

void StreamFollower::switch_to_candidate() {
  for (auto& packet : std::exchange(candidate_packets_, {})) {
    stream_index_ = packet->stream_index;
    last_position_ = std::max(last_position_, packet->pos);
    output_.push_back(std::move(packet));
  }
}

}  // namespace kinema
