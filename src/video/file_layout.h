#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace kinema {

enum class FileEndStatus { kPresent, kMissing, kUnknown };

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// What a file's top-level structure shows about its integrity, and FFmpeg does not report.
struct FileLayout {
  /// Whether the file has all the bytes that it declares. This distinguishes a truncated file from
  /// one with a wrong header.
  FileEndStatus end_status = FileEndStatus::kUnknown;
  /// In seconds, if the header has a duration that FFmpeg ignores; otherwise 0.
  double declared_duration = 0;
  /// The unparsable ranges between the fragments of an MP4 file.
  std::vector<ByteRange> damaged_ranges{};
};

FileLayout read_file_layout(const std::filesystem::path& path);

}  // namespace kinema
