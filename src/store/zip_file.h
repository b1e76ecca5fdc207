#pragma once

// A minimal wrapper around libzip.

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "store/file.h"

struct zip;
struct zip_file;
struct zip_source;

namespace kinema {

struct ZipDeleter {
  void operator()(zip* archive) const;
  void operator()(zip_file* member) const;
  void operator()(zip_source* source) const;
};
template <class Handle>
using ZipHandle = std::unique_ptr<Handle, ZipDeleter>;

/// Writes an uncompressed zip with fixed timestamps, so that equal members give equal bytes.
class ZipWriter {
 public:
  explicit ZipWriter(File& destination);
  ZipWriter(const ZipWriter&) = delete;
  ZipWriter& operator=(const ZipWriter&) = delete;
  ~ZipWriter();

  /// Adds the concatenation of `parts`, which must stay valid until `finish`.
  void add_member(const std::string& name, std::initializer_list<Bytes> parts);
  void add_member(const std::string& name, File content);
  void finish();

 private:
  struct Sink;
  void add_source(const std::string& name, ZipHandle<zip_source> source);
  void check_success(bool succeeded) const;

  std::unique_ptr<Sink> sink_;
  ZipHandle<zip> archive_;
};

/// Error messages state only the cause; the caller adds the file name and its expected type.
class ZipReader {
 public:
  struct Member {
    std::string name;
    std::uint64_t size = 0;
    std::uint64_t index = 0;
  };

  /// A sequential reader of one member's bytes.
  class Stream {
   public:
    explicit Stream(ZipHandle<zip_file> member) : member_(std::move(member)) {}
    void read(std::span<std::byte> bytes);
    /// Throws unless the member was read completely and its CRC matches.
    void verify();

   private:
    std::size_t read_some(std::span<std::byte> bytes);
    ZipHandle<zip_file> member_;
  };

  explicit ZipReader(File file);

  /// The member sizes are safe to allocate: their sum is at most 16 times the file size.
  const std::vector<Member>& members() const { return members_; }
  Stream open_member(const Member& member);

 private:
  ZipHandle<zip> archive_;
  std::vector<Member> members_;
};

}  // namespace kinema
