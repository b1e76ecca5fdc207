#pragma once

#include <optional>
#include <span>

#include "kinema/matrix.h"
#include "store/file.h"

namespace kinema {

/// A float matrix, stored in memory up to `memory_limit` bytes and otherwise in a memory-mapped
/// anonymous file in `$TMPDIR` or /var/tmp. `view` reads it the same way in both cases.
class RowTable {
 public:
  static constexpr std::size_t kDefaultMemoryLimit = 500'000'000;

  /// Zero-initialized. Throws immediately if the disk space cannot be allocated.
  RowTable(std::size_t row_count, std::size_t column_count,
           std::size_t memory_limit = kDefaultMemoryLimit);

  /// Thread-safe for distinct values of `row_index`.
  void set_row(std::size_t row_index, std::span<const float> values);
  MatrixView view() const { return view_; }
  /// Releases the resident pages of the mapped file. `view` stays valid.
  void release_pages() const;

 private:
  struct MappingDeleter {
    std::size_t size;
    void operator()(void* address) const;
  };

  Matrix memory_;
  std::optional<File> file_;
  std::unique_ptr<void, MappingDeleter> mapping_{nullptr, MappingDeleter{0}};
  MatrixView view_;
};

}  // namespace kinema
