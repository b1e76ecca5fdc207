#pragma once

#include <vector>

#include "video/ffmpeg.h"
#include "video/file_layout.h"

namespace kinema {

/// A view of a fragmented MP4 file in which each damaged range is a "free" box. FFmpeg skips such a
/// box, whereas it takes an invalid one for the end of the file.
class RepairedMp4 {
 public:
  /// `file` must outlive this object.
  RepairedMp4(AVIOContext& file, std::vector<ByteRange> damaged_ranges);
  RepairedMp4(const RepairedMp4&) = delete;
  RepairedMp4& operator=(const RepairedMp4&) = delete;

  AVIOContext& io_context() { return *io_context_; }

 private:
  static int read(void* self, std::uint8_t* buffer, int size);
  static std::int64_t seek(void* self, std::int64_t offset, int whence);

  AVIOContext& file_;
  std::vector<ByteRange> damaged_ranges_;
  ffmpeg::CustomIoHandle io_context_;
};

}  // namespace kinema
