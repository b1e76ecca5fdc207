#pragma once

#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "store/output_file.h"

namespace kinema {

/// Writes "old" as a Kinema output of `kind`, which a later one may replace.
inline std::filesystem::path write_earlier_output(const std::filesystem::path& path,
                                                  OutputKind kind = OutputKind::kResult) {
  OutputFile output(path, kind);
  output.get_file().write(as_byte_span("old"));
  output.commit();
  return path;
}

inline std::string read_file_content(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

inline std::set<std::string> list_file_names(const std::filesystem::path& directory) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    names.insert(entry.path().filename());
  }
  return names;
}

/// Within its scope, writes beyond offset `max_bytes` of any file fail, which simulates a full
/// disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t max_bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &previous_limit_);
    const rlimit lowered_limit{max_bytes, previous_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered_limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &previous_limit_); }

 private:
  rlimit previous_limit_{};
};

}  // namespace kinema
