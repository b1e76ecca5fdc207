#pragma once

// RAII wrappers for FFmpeg's handles. Only this module's own sources may include this header.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
}

#include <filesystem>
#include <memory>
#include <new>
#include <string>
#include <string_view>

#include "kinema/error.h"

namespace kinema::ffmpeg {

struct HandleDeleter {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFormatContext* format) const;
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVIOContext* file) const { avio_close(file); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
};

template <class Handle>
using UniqueHandle = std::unique_ptr<Handle, HandleDeleter>;

/// Takes ownership of `handle`, the result of an FFmpeg allocator. Throws std::bad_alloc if it is
/// null.
template <class Handle>
UniqueHandle<Handle> take_ownership(Handle* handle) {
  if (handle == nullptr) throw std::bad_alloc();
  return UniqueHandle<Handle>(handle);
}

struct CustomIoDeleter {
  void operator()(AVIOContext* context) const;
};
using CustomIoHandle = std::unique_ptr<AVIOContext, CustomIoDeleter>;

/// Returns a context that passes `opaque` to `read` and `seek`. `seek` may be null.
CustomIoHandle make_input_context(void* opaque, int (*read)(void*, std::uint8_t*, int),
                                  std::int64_t (*seek)(void*, std::int64_t, int));

/// Allocates a frame and its pixel buffers.
UniqueHandle<AVFrame> allocate_frame(AVPixelFormat format, int width, int height);

/// Throws "PATH: MESSAGE (FFmpeg's reason)" if `status` is negative.
void check_status(int status, const std::filesystem::path& path, std::string_view message,
                  ErrorCode code = ErrorCode::kInvalidVideo);

/// Returns and clears the last error that FFmpeg logged on this thread, outside a codec. Demuxers
/// report skipped corrupt data only through the log.
std::string pop_logged_error();

/// Stops FFmpeg from printing its log. Must be called before any input or output is opened.
void install_log_callback();

/// Opens `path` literally as a local file, even if it resembles a URL or a pattern.
UniqueHandle<AVIOContext> open_file(const std::filesystem::path& path);

}  // namespace kinema::ffmpeg
