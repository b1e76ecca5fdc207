#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace kinema {

using Bytes = std::span<const std::byte>;

inline Bytes as_byte_span(std::string_view text) { return std::as_bytes(std::span(text)); }

/// An open, buffered file. Every failure throws an Error with the file name and the errno message.
class File {
 public:
  /// `flags` are those of open(2). Error messages use `name`, or `path` if `name` is empty.
  static File open(const std::filesystem::path& path, int flags, std::string name = {});
  /// Duplicates the open `descriptor` for writing.
  static File duplicate(int descriptor, std::string name);
  /// Creates an unlinked file that uses disk space in `directory` until it is closed or the process
  /// exits.
  static File create_anonymous(const std::filesystem::path& directory, std::string name);
  /// Creates a memory-backed file.
  static File create_in_memory(std::string name);

  void write(Bytes bytes);
  /// Fills `bytes`, and throws if the file ends first.
  void read(std::span<std::byte> bytes);
  /// Reads the next `byte_count` bytes and passes them to `on_chunk` in chunks of up to 64 KiB.
  template <class ChunkCallback>
  void read_chunks(std::uint64_t byte_count, ChunkCallback on_chunk) {
    std::byte buffer[1 << 16];
    while (byte_count > 0) {
      const auto chunk =
          std::span(buffer).first(std::min<std::uint64_t>(byte_count, sizeof buffer));
      read(chunk);
      on_chunk(Bytes(chunk));
      byte_count -= chunk.size();
    }
  }

  void seek(std::uint64_t offset);
  std::uint64_t get_position() const;
  std::uint64_t get_size();
  /// Flushes buffered writes to the kernel.
  void flush();
  /// Blocks until all written data is on the disk.
  void sync();

  int descriptor() const { return fileno(stream_.get()); }
  const std::string& name() const { return name_; }
  /// Transfers ownership of the stream to the caller.
  std::FILE* release() { return stream_.release(); }

  /// Throws "cannot `operation` NAME: reason" unless `succeeded`. The reason comes from errno.
  void check_success(bool succeeded, std::string_view operation) const;

 private:
  File(int descriptor, int flags, std::string name);

  struct StreamCloser {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };
  std::unique_ptr<std::FILE, StreamCloser> stream_;
  std::string name_;
};

/// Returns 16 random hex digits, unique in practice across calls, processes and machines.
std::string generate_unique_token();

}  // namespace kinema
