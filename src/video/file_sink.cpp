#include "video/file_sink.h"

namespace kinema {

template <class Operation>
std::int64_t FileSink::run_file_operation(void* sink, Operation operation) {
  FileSink& self = *static_cast<FileSink*>(sink);
  try {
    return operation(self.file_);
  } catch (...) {
    self.failure_ = std::current_exception();
    return AVERROR(EIO);
  }
}

FileSink::FileSink(File& file) : file_(file) {
  // `data` is const from FFmpeg 7 on.
  const auto write_bytes = [](void* sink, auto* data, int size) -> int {
    return run_file_operation(sink, [&](File& destination) {
      destination.write(std::as_bytes(std::span(data, size)));
      return size;
    });
  };
  const auto seek_to_offset = [](void* sink, std::int64_t offset, int whence) -> std::int64_t {
    if (whence != SEEK_SET) return AVERROR(ENOSYS);
    return run_file_operation(sink, [&](File& destination) {
      destination.seek(offset);
      return offset;
    });
  };
  constexpr int kBufferSize = 1 << 15;
  auto* buffer = static_cast<std::uint8_t*>(av_malloc(kBufferSize));
  if (buffer != nullptr) {
    io_context_ =
        avio_alloc_context(buffer, kBufferSize, 1, this, nullptr, write_bytes, seek_to_offset);
  }
  if (io_context_ != nullptr) return;
  av_free(buffer);
  throw std::bad_alloc();
}

FileSink::~FileSink() {
  av_free(io_context_->buffer);
  avio_context_free(&io_context_);
}

void FileSink::check_status(int status) const {
  if (failure_) std::rethrow_exception(failure_);
  ffmpeg::check_status(status, file_.name(), "cannot be written", ErrorCode::kIo);
}

}  // namespace kinema
