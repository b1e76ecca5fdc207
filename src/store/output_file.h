#pragma once

#include <filesystem>
#include <optional>

#include "kinema/output.h"
#include "store/file.h"

namespace kinema {

/// An output file, written under a temporary name. `commit` replaces the target atomically; without
/// it, the existing file is unchanged and no temporary file remains.
///
/// Symbolic links are followed, and a replaced file keeps its permissions. A pipe, a device or
/// standard output cannot be replaced, so `commit` copies the complete content to it.
class OutputFile {
 public:
  /// Throws if `path` is a file that an output of `kind` must not replace.
  explicit OutputFile(const std::filesystem::path& path, OutputKind kind = OutputKind::kResult);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Returns the temporary file: initially empty and always seekable. It is created lazily, so that
  /// a process killed before the first call leaves no temporary file.
  File& get_file();
  /// Creates an anonymous file for intermediate data on the output's file system.
  File create_scratch_file() const;
  /// If the destination was created or edited meanwhile, keeps it, writes the output beside it
  /// under a unique name, and throws.
  void commit();

 private:
  File create_temporary_file();
  void copy_to_stream();

  std::filesystem::path path_;
  OutputKind kind_;
  std::filesystem::path target_path_;     // Empty for a stream.
  std::filesystem::path temporary_path_;  // Empty when there is nothing to remove.
  std::optional<File> file_;
};

/// An unused name in the same directory: `events.TAG-1a2b3c4d.csv` for `events.csv`.
std::filesystem::path make_unique_sibling(const std::filesystem::path& path, std::string_view tag);

}  // namespace kinema
