#include "table/row_table.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace kinema {
namespace {

/// Defaults to /var/tmp, because /tmp is often memory-backed.
std::string get_scratch_directory() {
  const char* tmpdir = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): never set by us
  return tmpdir != nullptr && tmpdir[0] != '\0' ? tmpdir : "/var/tmp";
}

}  // namespace

RowTable::RowTable(std::size_t row_count, std::size_t column_count, std::size_t memory_limit) {
  const std::size_t size = row_count * column_count * sizeof(float);
  if (size <= memory_limit) {
    memory_ = Matrix(row_count, column_count);
    view_ = memory_;
    return;
  }
  const std::string directory = get_scratch_directory();
  file_ = File::create_anonymous(
      directory, fmt::format("{:.1f} GB of signatures in {} (TMPDIR sets the directory)",
                             static_cast<double>(size) / 1e9, directory));
  errno = posix_fallocate(file_->descriptor(), 0, static_cast<off_t>(size));
  file_->check_success(errno == 0, "write");
  void* address = mmap(nullptr, size, PROT_READ, MAP_SHARED, file_->descriptor(), 0);
  file_->check_success(address != MAP_FAILED, "read");
  mapping_ = {address, MappingDeleter{size}};
  view_ = {static_cast<const float*>(address), row_count, column_count, column_count};
}

void RowTable::set_row(std::size_t row_index, std::span<const float> values) {
  assert(row_index < view_.rows && values.size() == view_.cols);
  if (!file_) return void(std::ranges::copy(values, memory_.row(row_index).begin()));
  // Uses pwrite: a disk failure while writing through the mapping would raise SIGBUS instead of
  // returning an error.
  const auto offset = static_cast<off_t>(row_index * values.size_bytes());
  const ssize_t bytes_written =
      pwrite(file_->descriptor(), values.data(), values.size_bytes(), offset);
  if (bytes_written >= 0) errno = ENOSPC;
  file_->check_success(bytes_written == static_cast<ssize_t>(values.size_bytes()), "write");
}

void RowTable::release_pages() const {
  if (mapping_) madvise(mapping_.get(), mapping_.get_deleter().size, MADV_DONTNEED);
}

void RowTable::MappingDeleter::operator()(void* address) const { munmap(address, size); }

}  // namespace kinema
