#include "video/ffmpeg.h"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <mutex>

#include "core/throw_error.h"

namespace kinema::ffmpeg {
namespace {

thread_local std::array<char, 160> logged_error{};

void record_logged_error(void* log_context, int level, const char* format, std::va_list arguments) {
  if (level > AV_LOG_ERROR) return;
  if (log_context != nullptr && *static_cast<const AVClass**>(log_context) == avcodec_get_class())
    return;
  std::vsnprintf(logged_error.data(), logged_error.size(), format, arguments);
}

}  // namespace

void HandleDeleter::operator()(AVFormatContext* format) const {
  if (format->iformat != nullptr) {
    avformat_close_input(&format);
  } else {
    avformat_free_context(format);
  }
}

void CustomIoDeleter::operator()(AVIOContext* context) const {
  av_free(context->buffer);
  avio_context_free(&context);
}

CustomIoHandle make_input_context(void* opaque, int (*read)(void*, std::uint8_t*, int),
                                  std::int64_t (*seek)(void*, std::int64_t, int)) {
  constexpr int kBufferSize = 1 << 16;
  auto* buffer = static_cast<unsigned char*>(av_malloc(kBufferSize));
  if (buffer == nullptr) throw std::bad_alloc();
  CustomIoHandle context(avio_alloc_context(buffer, kBufferSize, 0, opaque, read, nullptr, seek));
  if (context) return context;
  av_free(buffer);
  throw std::bad_alloc();
}

UniqueHandle<AVFrame> allocate_frame(AVPixelFormat format, int width, int height) {
  auto frame = take_ownership(av_frame_alloc());
  frame->format = format;
  frame->width = width;
  frame->height = height;
  if (av_frame_get_buffer(frame.get(), 0) < 0)
    throw_error(ErrorCode::kLimitExceeded, "cannot allocate a frame of {}x{} pixels", width,
                height);
  return frame;
}

void check_status(int status, const std::filesystem::path& path, std::string_view message,
                  ErrorCode code) {
  if (status >= 0) return;
  std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
  av_strerror(status, reason.data(), reason.size());
  throw_error(code, "{}: {} ({})", path.string(), message, reason.data());
}

std::string pop_logged_error() {
  const std::string_view text = logged_error.data();
  std::string first_line(text.substr(0, text.find('\n')));
  logged_error[0] = '\0';
  return first_line;
}

void install_log_callback() {
  static std::once_flag install_flag;
  std::call_once(install_flag, av_log_set_callback, record_logged_error);
}

UniqueHandle<AVIOContext> open_file(const std::filesystem::path& path) {
  install_log_callback();
  AVIOContext* file = nullptr;
  check_status(avio_open(&file, ("file:" + path.string()).c_str(), AVIO_FLAG_READ), path,
               "cannot be opened");
  return take_ownership(file);
}

}  // namespace kinema::ffmpeg
