#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace kinema {

/// Random access to a file's bytes. A file that cannot be opened has size 0.
class BinaryFile {
 public:
  explicit BinaryFile(const std::filesystem::path& path) {
    std::error_code error;
    const std::uint64_t size = file_size(path, error);  // Fails for a pipe, whose open would block.
    if (!error) stream_.open(path, std::ios::binary);
    if (stream_.is_open()) size_ = size;
  }

  std::uint64_t size() const { return size_; }
  /// Bytes past the end of the file are 0.
  std::string read_range(std::uint64_t offset, std::size_t byte_count) {
    std::string bytes(byte_count, '\0');
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(offset));
    stream_.read(bytes.data(), static_cast<std::streamsize>(byte_count));
    return bytes;
  }

 private:
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

inline std::uint64_t parse_big_endian(std::string_view bytes, std::size_t offset,
                                      std::size_t size) {
  std::uint64_t value = 0;
  for (const char byte : bytes.substr(std::min(offset, bytes.size()), size))
    value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

inline std::uint64_t parse_little_endian(std::string_view bytes, std::size_t offset,
                                         std::size_t size) {
  bytes = bytes.substr(std::min(offset, bytes.size()), size);
  return parse_big_endian(std::string(bytes.rbegin(), bytes.rend()), 0, size);
}

}  // namespace kinema
