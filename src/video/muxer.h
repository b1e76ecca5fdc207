#pragma once

#include <string>

#include "core/image.h"
#include "video/file_sink.h"
#include "video/writer.h"

namespace kinema {

/// Encodes frames that are in the codec's pixel format, and muxes them into a container.
class Muxer {
 public:
  /// `extension`, such as ".mp4", selects the container format and thereby the codec.
  Muxer(File& file, const std::string& extension, Size size, double rate, EncodingQuality quality);

  AVCodecID get_codec_id() const { return codec_->codec_id; }
  AVPixelFormat get_pixel_format() const { return codec_->pix_fmt; }
  /// Allocates a frame for the caller to fill and pass to `write`.
  ffmpeg::UniqueHandle<AVFrame> allocate_frame() const;
  void write(AVFrame& frame);
  void finish();

 private:
  void open_codec(const AVCodec& encoder, Size size, AVRational rate, EncodingQuality quality);
  void encode_frame(const AVFrame* frame);

  FileSink sink_;
  ffmpeg::UniqueHandle<AVFormatContext> format_;
  ffmpeg::UniqueHandle<AVCodecContext> codec_;
  AVStream* stream_ = nullptr;
  std::int64_t frame_count_ = 0;
};

}  // namespace kinema
