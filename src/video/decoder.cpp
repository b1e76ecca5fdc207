#include "video/decoder.h"

extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/throw_error.h"

namespace kinema {
namespace {

/// A display matrix maps (x, y) to (m0 x + m3 y, m1 x + m4 y). Rounds its rotation to a multiple of
/// 90 degrees.
Orientation read_orientation(const std::uint8_t* matrix, std::size_t size) {
  std::array<std::int32_t, 9> m{};
  if (matrix == nullptr || size < sizeof m) return {};
  std::memcpy(m.data(), matrix, sizeof m);
  if (std::fabs(m[1]) > std::fabs(m[0])) return {true, m[3] < 0, m[1] < 0};
  return {false, m[0] < 0, m[4] < 0};
}

Orientation read_orientation(const AVStream& stream) {
#if LIBAVCODEC_VERSION_MAJOR >= 61
  const AVPacketSideData* side =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  return side ? read_orientation(side->data, side->size) : Orientation{};
#else
  std::size_t size = 0;
  const std::uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
  return read_orientation(matrix, size);
#endif
}

bool is_interlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
  return frame.interlaced_frame != 0;
#endif
}

int choose_decoder_thread_count(const AVCodecParameters& stream, int max_thread_count) {
  // Below this frame area, synchronization overhead cancels much of the speedup.
  constexpr int kMinPixelCount = 640 * 480;
  // Each thread allocates its own frame buffers.
  constexpr int kMaxThreadCount = 8;
  return stream.width * stream.height < kMinPixelCount
             ? 1
             : std::clamp(max_thread_count, 1, kMaxThreadCount);
}

bool is_h264_or_hevc(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC;
}

/// Rejects an oversized frame before its pixels are allocated.
int allocate_frame_buffer(AVCodecContext* codec, AVFrame* frame, int flags) {
  if (std::int64_t{codec->width} * codec->height <= kMaxFrameArea)
    return avcodec_default_get_buffer2(codec, frame, flags);
  *static_cast<std::atomic<Size>*>(codec->opaque) = Size{codec->width, codec->height};
  return AVERROR(EINVAL);
}

}  // namespace

Decoder::Decoder(const Container& container, const ReadOptions& options)
    : path_(container.path()),
      stream_aspect_(container.stream().sample_aspect_ratio),
      sorts_dts_(container.has_format("avi") &&
                 is_h264_or_hevc(container.stream().codecpar->codec_id)) {
  const AVStream& stream = container.stream();
  const AVCodec* decoder = avcodec_find_decoder(stream.codecpar->codec_id);
  if (decoder == nullptr) {
    throw_error(ErrorCode::kInvalidVideo, "{}: this build of FFmpeg cannot decode its codec ({})",
                container.path().string(), avcodec_get_name(stream.codecpar->codec_id));
  }
  codec_ = ffmpeg::take_ownership(avcodec_alloc_context3(decoder));
  constexpr std::string_view kErrorMessage = "its video stream cannot be decoded";
  ffmpeg::check_status(avcodec_parameters_to_context(codec_.get(), stream.codecpar),
                       container.path(), kErrorMessage);
  codec_->opaque = rejected_size_.get();
  codec_->get_buffer2 = allocate_frame_buffer;
#if LIBAVCODEC_VERSION_MAJOR < 60
  // Otherwise a custom allocator serializes the frame threads.
  av_opt_set_int(codec_.get(), "thread_safe_callbacks", 1, 0);
#endif
  codec_->pkt_timebase = stream.time_base;
  codec_->thread_count =
      choose_decoder_thread_count(*stream.codecpar, options.decoder_thread_count);
  if (options.skip_loop_filter) codec_->skip_loop_filter = AVDISCARD_ALL;
  // Otherwise the decoder estimates the reordering depth, and drops a frame if it underestimates.
  if (decoder->id == AV_CODEC_ID_H264) codec_->strict_std_compliance = FF_COMPLIANCE_STRICT;
  ffmpeg::check_status(avcodec_open2(codec_.get(), decoder, nullptr), container.path(),
                       kErrorMessage);
  presentation_.orientation = read_orientation(stream);
}

ffmpeg::UniqueHandle<AVFrame> Decoder::receive_frame() {
  // A frame is displayed at most this many frames after its position in decoding order.
  constexpr std::size_t kMaxReorderDistance = 16;
  const auto is_lookahead_full = [&] {
    return unsorted_frames_.size() >
           (sorts_dts_ && codec_->has_b_frames > 0 ? kMaxReorderDistance : 0);
  };
  while (!is_lookahead_full()) {
    auto frame = receive_decoded_frame();
    if (!frame) break;
    if (sorts_dts_) unassigned_dts_.insert(frame->pts);
    unsorted_frames_.push_back(std::move(frame));
  }
  if (unsorted_frames_.empty() || (!is_lookahead_full() && !is_draining_)) return nullptr;
  auto frame = std::move(unsorted_frames_.front());
  unsorted_frames_.pop_front();
  if (sorts_dts_)
    frame->best_effort_timestamp = unassigned_dts_.extract(unassigned_dts_.begin()).value();
  update_presentation(*frame);
  return frame;
}

void Decoder::flush() {
  avcodec_flush_buffers(codec_.get());
  unsorted_frames_.clear();
  unassigned_dts_.clear();
  is_draining_ = false;
}

ffmpeg::UniqueHandle<AVFrame> Decoder::receive_decoded_frame() {
  // Each error consumes one of the decoder's few buffered packets. The limit prevents an infinite
  // loop.
  constexpr int kMaxErrorCount = 64;
  auto frame = ffmpeg::take_ownership(av_frame_alloc());
  for (int error_count = 0; error_count < kMaxErrorCount; ++error_count) {
    const int status = avcodec_receive_frame(codec_.get(), frame.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) break;
    has_corruption_ |=
        status < 0 || frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0;
    if (status < 0) continue;
    check_frame_size(path_, frame->width, frame->height);
    return frame;
  }
  const Size rejected_size = *rejected_size_;
  check_frame_size(path_, rejected_size.width, rejected_size.height);
  return nullptr;
}

void Decoder::send_packet(AVPacket* packet, bool is_discardable) {
  is_draining_ = packet == nullptr;
  if (sorts_dts_ && packet != nullptr) packet->pts = packet->dts;
  codec_->skip_frame = is_discardable ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
  has_corruption_ |= avcodec_send_packet(codec_.get(), packet) < 0;
}

double Decoder::get_bitstream_frame_rate() const {
  return codec_->framerate.num > 0 && codec_->framerate.den > 0 ? av_q2d(codec_->framerate) : 0;
}

void Decoder::update_presentation(const AVFrame& frame) {
  // The bitstream attaches the orientation to one frame; it applies to all later frames.
  if (const auto* side_data = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX)) {
    presentation_.orientation = read_orientation(side_data->data, side_data->size);
  }
  presentation_.interlaced = is_interlaced(frame);
  may_have_field_packets_ |= presentation_.interlaced && is_h264_or_hevc(codec_->codec_id);

  const double aspect = av_q2d(stream_aspect_.num > 0 ? stream_aspect_ : frame.sample_aspect_ratio);
  presentation_.pixel_aspect = aspect >= 0.1 && aspect <= 10 ? aspect : 1;
}

}  // namespace kinema
