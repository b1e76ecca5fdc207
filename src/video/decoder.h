#pragma once

#include <atomic>
#include <deque>
#include <set>

#include "video/container.h"
#include "video/luma_frame.h"
#include "video/reader.h"

namespace kinema {

/// Decodes a container's packets into frames, skipping corrupt packets.
class Decoder {
 public:
  Decoder(const Container& container, const ReadOptions& options);

  /// Returns the next frame in display order, or null if `send_packet` must be called first or the
  /// decoder is drained.
  ffmpeg::UniqueHandle<AVFrame> receive_frame();
  /// Submits `packet`; null signals end of stream. If `is_discardable`, it yields a frame only if
  /// that is a reference frame.
  void send_packet(AVPacket* packet, bool is_discardable = false);
  /// Discards all buffered packets and frames, as required after a seek.
  void flush();

  /// The display parameters of the most recently received frame.
  const DisplayParameters& presentation() const { return presentation_; }
  /// Returns the bitstream's frames per second, or 0 if unspecified. Valid after the first frame is
  /// received.
  double get_bitstream_frame_rate() const;
  /// Whether a packet may be a single field, so that two packets give one frame.
  bool may_have_field_packets() const { return may_have_field_packets_; }
  bool has_corruption() const { return has_corruption_; }

 private:
  ffmpeg::UniqueHandle<AVFrame> receive_decoded_frame();
  void update_presentation(const AVFrame& frame);

  std::filesystem::path path_;
  AVRational stream_aspect_;
  /// The size of a frame that exceeded the limits. A decoder thread may write it.
  std::unique_ptr<std::atomic<Size>> rejected_size_ = std::make_unique<std::atomic<Size>>();
  ffmpeg::UniqueHandle<AVCodecContext> codec_;
  /// Without pts, the nth frame in display order gets the nth dts of the packets that gave frames.
  bool sorts_dts_;
  std::deque<ffmpeg::UniqueHandle<AVFrame>> unsorted_frames_;
  std::multiset<std::int64_t> unassigned_dts_;
  bool is_draining_ = false;
  bool may_have_field_packets_ = false;
  DisplayParameters presentation_;
  bool has_corruption_ = false;
};

}  // namespace kinema
