#include "video/muxer.h"

extern "C" {
#include <libavutil/opt.h>
}

#include <vector>

#include "core/throw_error.h"

namespace kinema {
namespace {

/// Returns the first encoder for `container` that this FFmpeg build has. LGPL builds lack libx264.
const AVCodec& find_video_encoder(const AVOutputFormat& container, const std::string& name) {
  const std::string_view format_name = container.name;
  const std::vector<const char*> encoder_names =
      format_name == "gif"    ? std::vector{"gif"}
      : format_name == "webm" ? std::vector{"libvpx-vp9"}
                              : std::vector{"libx264", "libopenh264", "mpeg4"};
  for (const char* encoder_name : encoder_names) {
    if (const AVCodec* found = avcodec_find_encoder_by_name(encoder_name)) return *found;
  }
  throw_error(ErrorCode::kInvalidArgument, "{}: this build of FFmpeg lacks the encoder {}", name,
              encoder_names.front());
}

/// Configures each encoder for similar quality at a fast preset.
int configure_encoder(AVCodecContext& codec, EncodingQuality quality) {
  const std::string_view name = codec.codec->name;
  const char* options = "";
  if (name == "libx264") {
    // Unlike slower presets, this has no macroblock tree, whose AVX-512 code is non-deterministic.
    options = quality == EncodingQuality::kStandard
                  ? "preset=superfast"
                  : "preset=superfast:crf=20:chromaoffset=-8:fast-pskip=0";
  } else if (name == "libvpx-vp9") {
    options = "deadline=realtime:cpu-used=7:crf=28";
    codec.bit_rate = 0;
  } else if (name == "libopenh264") {
    constexpr double kBitsPerPixel = 0.3;  // libopenh264 has no constant-quality mode.
    codec.bit_rate = kBitsPerPixel * codec.width * codec.height * av_q2d(codec.framerate);
    codec.gop_size = 250;
  } else if (name == "mpeg4") {
    codec.flags |= AV_CODEC_FLAG_QSCALE;
    codec.global_quality = 3 * FF_QP2LAMBDA;
  }
  return av_set_options_string(codec.priv_data, options, "=", ":");
}

}  // namespace

Muxer::Muxer(File& file, const std::string& extension, Size size, double rate,
             EncodingQuality quality)
    : sink_(file) {
  ffmpeg::install_log_callback();
  AVFormatContext* format = nullptr;
  sink_.check_status(avformat_alloc_output_context2(&format, nullptr, nullptr, extension.c_str()));
  format_.reset(format);
  format_->pb = &sink_.io_context();
  format_->flags |= AVFMT_FLAG_BITEXACT;

  open_codec(find_video_encoder(*format_->oformat, file.name()), size, av_d2q(rate, 60000),
             quality);
  stream_ = avformat_new_stream(format_.get(), nullptr);
  if (stream_ == nullptr) throw std::bad_alloc();
  stream_->time_base = codec_->time_base;
  stream_->avg_frame_rate = codec_->framerate;
  sink_.check_status(avcodec_parameters_from_context(stream_->codecpar, codec_.get()));
  sink_.check_status(avformat_write_header(format_.get(), nullptr));
}

void Muxer::open_codec(const AVCodec& encoder, Size size, AVRational rate,
                       EncodingQuality quality) {
  codec_ = ffmpeg::take_ownership(avcodec_alloc_context3(&encoder));
  codec_->width = size.width;
  codec_->height = size.height;
  codec_->pix_fmt = encoder.id == AV_CODEC_ID_GIF ? AV_PIX_FMT_PAL8 : AV_PIX_FMT_YUV420P;
  codec_->color_range = AVCOL_RANGE_MPEG;
  codec_->colorspace = AVCOL_SPC_SMPTE170M;
  codec_->framerate = rate;
  codec_->time_base = av_inv_q(rate);
  codec_->thread_count = 1;
  codec_->flags |= AV_CODEC_FLAG_BITEXACT;
  if ((format_->oformat->flags & AVFMT_GLOBALHEADER) != 0) {
    codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  }
  sink_.check_status(configure_encoder(*codec_, quality));
  sink_.check_status(avcodec_open2(codec_.get(), &encoder, nullptr));
}

ffmpeg::UniqueHandle<AVFrame> Muxer::allocate_frame() const {
  return ffmpeg::allocate_frame(codec_->pix_fmt, codec_->width, codec_->height);
}

void Muxer::write(AVFrame& frame) {
  frame.pts = frame_count_++;
  frame.quality = codec_->global_quality;
  encode_frame(&frame);
}

void Muxer::finish() {
  encode_frame(nullptr);
  sink_.check_status(av_write_trailer(format_.get()));
}

void Muxer::encode_frame(const AVFrame* frame) {
  sink_.check_status(avcodec_send_frame(codec_.get(), frame));
  const auto packet = ffmpeg::take_ownership(av_packet_alloc());
  while (true) {
    const int status = avcodec_receive_packet(codec_.get(), packet.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
    sink_.check_status(status);
    packet->duration = 1;
    av_packet_rescale_ts(packet.get(), codec_->time_base, stream_->time_base);
    sink_.check_status(av_interleaved_write_frame(format_.get(), packet.get()));
  }
}

}  // namespace kinema
