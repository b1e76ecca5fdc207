#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <memory>

#include "formats/file_kind.h"
#include "kinema/scan_files.h"

namespace kinema {

// One for each `EventFormat`. `file` is never empty.
std::unique_ptr<ScanWriter> open_event_table(const std::filesystem::path& file,
                                             const ScanMetadata& metadata);
std::unique_ptr<ScanWriter> open_json_lines(const std::filesystem::path& file);
std::unique_ptr<ScanWriter> open_elan_file(const std::filesystem::path& file,
                                           const ScanMetadata& subject);
std::unique_ptr<ScanWriter> open_boris_project(const std::filesystem::path& file,
                                               const ScanMetadata& metadata);
std::unique_ptr<ScanWriter> open_web_vtt(const std::filesystem::path& file);

inline std::filesystem::path default_to_standard_output(const std::filesystem::path& file) {
  return file.empty() ? "/dev/stdout" : file;
}

/// All formats round times with this function, so that they agree.
inline std::int64_t to_integer_milliseconds(double seconds) { return std::llround(seconds * 1000); }

/// Returns the path of `video` relative to the directory of `file`, or its absolute path if `file`
/// is a stream.
std::filesystem::path make_relative_video_path(const std::filesystem::path& file,
                                               const std::filesystem::path& video);

}  // namespace kinema
