#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "store/output_file.h"

namespace kinema {

/// Whether `path` is standard output, a pipe or a device, rather than a replaceable file.
bool is_stream(const std::filesystem::path& path);

/// Line-oriented output. A stream is flushed after each `write`; a file is replaced at `commit`.
class LineWriter {
 public:
  /// `header` is deferred until the first `write` or `commit`, so that a scan that fails to start
  /// prints nothing.
  LineWriter(const std::filesystem::path& path, std::string header);

  void write(std::string_view lines);
  void commit();

 private:
  std::optional<OutputFile> file_;
  std::optional<File> stream_;
  std::string header_;
};

}  // namespace kinema
