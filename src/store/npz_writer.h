#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "kinema/matrix.h"
#include "store/output_file.h"

namespace kinema {

/// Writes an `.npz` file of float32 matrices that are appended by rows. Rows are buffered on the
/// disk, not in memory.
class NpzWriter {
 public:
  explicit NpzWriter(const std::filesystem::path& path) : output_(path) {}

  /// The first call for `name` fixes that array's column count. Zero `rows` create an empty array.
  void append(const std::string& name, MatrixView rows);
  /// Adds a text member, which `numpy.load` returns as bytes.
  void add_text(const std::string& name, std::string text);
  /// Writes the archive and atomically replaces the output. Requires at least one array or text
  /// member.
  void commit();

 private:
  struct SpooledArray {
    File file;
    std::size_t column_count = 0;
    std::uint64_t row_count = 0;
  };

  OutputFile output_;
  std::map<std::string, SpooledArray> arrays_;
  std::map<std::string, std::string> texts_;
};

}  // namespace kinema
