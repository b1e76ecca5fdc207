#include "video/jpeg.h"

extern "C" {
#include <libavutil/base64.h>
}

#include <algorithm>
#include <cassert>

#include "video/ffmpeg.h"

namespace kinema {
namespace {

/// From 2 (best quality) to 31. At 6, block artefacts are not visible in a small image.
constexpr int kJpegQuantiser = 6;

void check_jpeg_status(int status) {
  ffmpeg::check_status(status, "a JPEG image", "cannot be encoded", ErrorCode::kIo);
}

ffmpeg::UniqueHandle<AVCodecContext> open_jpeg_encoder(Size size) {
  const AVCodec* encoder = avcodec_find_encoder(AV_CODEC_ID_MJPEG);
  check_jpeg_status(encoder == nullptr ? AVERROR_ENCODER_NOT_FOUND : 0);
  auto codec = ffmpeg::take_ownership(avcodec_alloc_context3(encoder));
  codec->width = size.width;
  codec->height = size.height;
  codec->pix_fmt = AV_PIX_FMT_YUVJ420P;
  codec->color_range = AVCOL_RANGE_JPEG;
  codec->time_base = {1, 1};
  codec->thread_count = 1;
  codec->flags |= AV_CODEC_FLAG_BITEXACT | AV_CODEC_FLAG_QSCALE;
  codec->global_quality = kJpegQuantiser * FF_QP2LAMBDA;
  check_jpeg_status(avcodec_open2(codec.get(), encoder, nullptr));
  return codec;
}

}  // namespace

std::string encode_jpeg_data_url(ByteImageView rgb) {
  ffmpeg::install_log_callback();
  const auto [width, height] = rgb.size;
  assert(width % 2 == 0 && height % 2 == 0);
  const auto codec = open_jpeg_encoder(rgb.size);
  const auto frame = ffmpeg::allocate_frame(codec->pix_fmt, width, height);
  frame->quality = codec->global_quality;
  const auto scaler = ffmpeg::take_ownership(sws_getContext(width, height, AV_PIX_FMT_RGB24, width,
                                                            height, codec->pix_fmt, SWS_BILINEAR,
                                                            nullptr, nullptr, nullptr));
  // The scaler reads full SIMD vectors, so it needs an AVFrame's padding after the last row.
  const auto source = ffmpeg::allocate_frame(AV_PIX_FMT_RGB24, width, height);
  for (int y = 0; y < height; ++y) {
    std::copy_n(rgb.row(y), 3 * width, source->data[0] + y * source->linesize[0]);
  }
  check_jpeg_status(sws_scale(scaler.get(), source->data, source->linesize, 0, height, frame->data,
                              frame->linesize));

  const auto packet = ffmpeg::take_ownership(av_packet_alloc());
  check_jpeg_status(avcodec_send_frame(codec.get(), frame.get()));
  check_jpeg_status(avcodec_receive_packet(codec.get(), packet.get()));
  std::string text(AV_BASE64_SIZE(packet->size), '\0');
  av_base64_encode(text.data(), static_cast<int>(text.size()), packet->data, packet->size);
  text.pop_back();
  return "data:image/jpeg;base64," + text;
}

}  // namespace kinema
