#include "video/pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace kinema {

PipeReader::PipeReader(const std::string& path, std::function<bool()> is_cancelled)
    : is_cancelled_(std::move(is_cancelled)),
      descriptor_(path.empty() ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  if (descriptor_.get() < 0)
    ffmpeg::check_status(AVERROR(errno), path.empty() ? "standard input" : path, "cannot be opened",
                         ErrorCode::kIo);
  // With `< video.mp4`, standard input is seekable, so an index at the end of the file can be read.
  const bool is_seekable = lseek(descriptor_.get(), 0, SEEK_CUR) == 0;
  io_context_ = ffmpeg::make_input_context(this, read, is_seekable ? seek : nullptr);
}

int PipeReader::read(void* self, std::uint8_t* buffer, int size) {
  constexpr int kPollTimeoutMilliseconds = 50;
  const PipeReader& pipe = *static_cast<PipeReader*>(self);
  while (!pipe.is_cancelled_()) {
    pollfd poll_request{pipe.descriptor_.get(), POLLIN, 0};
    if (poll(&poll_request, 1, kPollTimeoutMilliseconds) <= 0) continue;
    const ssize_t bytes_read = ::read(pipe.descriptor_.get(), buffer, size);
    if (bytes_read >= 0) return bytes_read > 0 ? static_cast<int>(bytes_read) : AVERROR_EOF;
    if (errno != EAGAIN && errno != EINTR) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

std::int64_t PipeReader::seek(void* self, std::int64_t offset, int whence) {
  const int descriptor = static_cast<PipeReader*>(self)->descriptor_.get();
  if (whence != AVSEEK_SIZE) return lseek(descriptor, offset, whence & ~AVSEEK_FORCE);
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? status.st_size : AVERROR(errno);
}

}  // namespace kinema
