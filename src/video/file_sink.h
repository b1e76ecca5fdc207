#pragma once

#include <exception>

#include "store/file.h"
#include "video/ffmpeg.h"

namespace kinema {

/// Adapts a File to an AVIOContext for writing.
class FileSink {
 public:
  explicit FileSink(File& file);
  FileSink(const FileSink&) = delete;
  FileSink& operator=(const FileSink&) = delete;
  ~FileSink();

  AVIOContext& io_context() { return *io_context_; }
  /// Rethrows the File's stored exception, if any; otherwise throws if `status` is an FFmpeg error.
  void check_status(int status) const;

 private:
  /// Exceptions must not propagate through FFmpeg, so they are stored for `check_status`.
  template <class Operation>
  static std::int64_t run_file_operation(void* sink, Operation operation);

  File& file_;
  AVIOContext* io_context_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace kinema
