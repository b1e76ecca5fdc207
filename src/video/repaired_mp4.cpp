#include "video/repaired_mp4.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include <utility>

namespace kinema {

RepairedMp4::RepairedMp4(AVIOContext& file, std::vector<ByteRange> damaged_ranges)
    : file_(file),
      damaged_ranges_(std::move(damaged_ranges)),
      io_context_(ffmpeg::make_input_context(this, read, seek)) {}

int RepairedMp4::read(void* self, std::uint8_t* buffer, int size) {
  const RepairedMp4& view = *static_cast<RepairedMp4*>(self);
  const std::int64_t position = avio_tell(&view.file_);
  const int byte_count = avio_read(&view.file_, buffer, size);
  for (const ByteRange& range : view.damaged_ranges_) {
    std::uint8_t header[] = {0, 0, 0, 0, 'f', 'r', 'e', 'e'};
    AV_WB32(header, static_cast<std::uint32_t>(range.size));
    std::int64_t index = static_cast<std::int64_t>(range.offset) - position;
    for (const std::uint8_t byte : header) {
      if (index >= 0 && index < byte_count) buffer[index] = byte;
      ++index;
    }
  }
  return byte_count;
}

std::int64_t RepairedMp4::seek(void* self, std::int64_t offset, int whence) {
  AVIOContext* file = &static_cast<RepairedMp4*>(self)->file_;
  return whence == AVSEEK_SIZE ? avio_size(file) : avio_seek(file, offset, whence);
}

}  // namespace kinema
