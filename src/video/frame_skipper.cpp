#include "video/frame_skipper.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace kinema {
namespace {

/// Whether skipping the codec's non-reference frames leaves all other frames bit-identical.
bool can_skip_losslessly(const AVCodecParameters& stream) {
  if (stream.codec_id == AV_CODEC_ID_H264) return true;
  // In HEVC a higher temporal layer may still reference such a frame. The hvcC record has the layer
  // count.
  constexpr int kLayerCountOffset = 21;
  return stream.codec_id == AV_CODEC_ID_HEVC && stream.extradata_size > kLayerCountOffset &&
         stream.extradata[0] == 1 && (stream.extradata[kLayerCountOffset] >> 3 & 7) == 1;
}

}  // namespace

FrameSkipper::FrameSkipper(Container& container, double rate)
    : container_(container),
      resampler_(rate),
      is_active_(rate > 0 && !container.can_be_concatenated() &&
                 can_skip_losslessly(*container.stream().codecpar)) {}

FrameSkipper::Packet FrameSkipper::read() {
  read_ahead();
  if (lookahead_.empty()) return {container_.read()};
  Packet packet{std::move(lookahead_.front())};
  lookahead_.pop_front();

  const std::int64_t pts = packet.data->pts;
  packet.is_discardable = is_active_ && can_discard(pts);
  if (packet.is_discardable) discarded_pts_.insert(pts);
  max_sent_pts_ = std::max(max_sent_pts_, pts);
  return packet;
}

int FrameSkipper::count_skipped_before(const AVFrame& frame) {
  if (!first_output_pts_) first_output_pts_ = frame.pts;
  if (!pending_pts_.contains(frame.pts)) stop();
  pending_pts_.erase(pending_pts_.begin(), pending_pts_.lower_bound(frame.pts));

  const auto skipped_count =
      std::distance(discarded_pts_.begin(), discarded_pts_.lower_bound(frame.pts));
  discarded_pts_.erase(discarded_pts_.begin(), discarded_pts_.upper_bound(frame.pts));
  return static_cast<int>(skipped_count);
}

void FrameSkipper::discard_buffered_packets() {
  stop();
  lookahead_.clear();
  discarded_pts_.clear();
}

void FrameSkipper::read_ahead() {
  // Sufficient to include a frame's neighbours in any common B-frame pattern.
  constexpr std::size_t kLookaheadPacketCount = 8;
  while (is_active_ && lookahead_.size() < kLookaheadPacketCount) {
    auto packet = container_.read();
    if (!packet) return;
    // An edit list marks packets whose frames are decoded but never displayed.
    if ((packet->flags & AV_PKT_FLAG_DISCARD) == 0) {
      const bool is_before_last_output = first_output_pts_ && packet->pts < *pending_pts_.begin();
      if (packet->pts == AV_NOPTS_VALUE || is_before_last_output ||
          !pending_pts_.insert(packet->pts).second)
        stop();
    }
    lookahead_.push_back(std::move(packet));
  }
}

bool FrameSkipper::can_discard(std::int64_t pts) const {
  // An out-of-order packet proves that the timestamps are in display order, not decoding order.
  if (!first_output_pts_ || pts >= max_sent_pts_) return false;
  const auto position = pending_pts_.find(pts);
  if (position == pending_pts_.begin() || std::distance(position, pending_pts_.end()) < 3)
    return false;

  const auto to_relative_seconds = [&](std::int64_t timestamp) {
    return container_.to_seconds(timestamp).value_or(0) -
           container_.to_seconds(*first_output_pts_).value_or(0);
  };
  return !resampler_.can_select(to_relative_seconds(*std::prev(position)), to_relative_seconds(pts),
                                to_relative_seconds(*std::next(position)));
}

}  // namespace kinema
