#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "video/ffmpeg.h"
#include "video/unique_descriptor.h"

namespace kinema {

/// Reads standard input or a named pipe. Unlike FFmpeg's pipe protocol, its reads can be cancelled.
class PipeReader {
 public:
  /// An empty `path` is standard input.
  PipeReader(const std::string& path, std::function<bool()> is_cancelled);
  PipeReader(const PipeReader&) = delete;
  PipeReader& operator=(const PipeReader&) = delete;

  AVIOContext& io_context() { return *io_context_; }

 private:
  static int read(void* self, std::uint8_t* buffer, int size);
  static std::int64_t seek(void* self, std::int64_t offset, int whence);

  std::function<bool()> is_cancelled_;
  UniqueDescriptor descriptor_;
  ffmpeg::CustomIoHandle io_context_;
};

}  // namespace kinema
