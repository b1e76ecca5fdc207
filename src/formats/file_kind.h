#pragma once

#include <filesystem>
#include <string>

namespace kinema {

/// The result includes the leading dot.
std::string get_lowercase_extension(const std::filesystem::path& file);

enum class FileKind { kVideo, kImage, kOther };

/// Uses only the file name. Video extensions are too many to list, so any unknown extension is
/// `kVideo`: the decoder reports a misclassified file, and no clip is dropped silently.
FileKind detect_file_kind(const std::filesystem::path& file);

bool is_workbook(const std::filesystem::path& file);
bool is_compressed_boris_project(const std::filesystem::path& file);

/// Whether `path` is hidden, or is metadata created by an operating system or archiver.
bool is_system_file(const std::filesystem::path& path);

}  // namespace kinema
