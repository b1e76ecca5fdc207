#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "kinema/cache_options.h"
#include "kinema/observer.h"
#include "store/cache_directory.h"
#include "store/digest.h"
#include "store/file.h"

namespace kinema {

/// A disk cache of recomputable results: each key maps to a sequence of records.
///
/// A corrupt entry is a miss, and write failures log one warning in total. This object never evicts
/// an entry that it has read, written or pinned, so a working set over the size limit keeps its
/// first entries instead of thrashing. Threads may share a Cache, and processes a directory;
/// another process may evict any entry that is not open.
class Cache {
 public:
  class Reader {
   public:
    /// Returns the next record, or nullopt at the end. The bytes are valid until the next call and
    /// aligned for any arithmetic type.
    std::optional<Bytes> read_record();

   private:
    friend Cache;
    Reader(File file, std::uint64_t size) : file_(std::move(file)), remaining_bytes_(size) {}

    File file_;
    std::uint64_t remaining_bytes_;
    std::vector<std::byte> record_;
  };

  /// Must not outlive its Cache. The entry is discarded unless `commit` is called.
  class Writer {
   public:
    /// False once the entry is discarded; `append` is then a no-op, so callers can skip computing
    /// records.
    bool is_active() const { return pending_entry_ != nullptr; }
    void append(Bytes record);
    /// Returns whether the entry was stored.
    bool commit();

   private:
    friend Cache;
    Writer(Cache& cache, const Digest& key);
    void write_bytes(Bytes bytes);
    template <class Operation>
    void try_write(Operation operation);

    Cache* cache_;
    Hasher checksum_;
    std::unique_ptr<CacheDirectory::PendingEntry> pending_entry_;
  };

  /// Performs no file system access.
  Cache(const CacheOptions& options, Observer& observer);

  /// Verifies the entry's checksum first. Returns nullopt if the entry is missing or corrupt.
  std::optional<Reader> open_reader(const Digest& key);
  Writer open_writer(const Digest& key) { return {*this, key}; }
  /// Protects the entry for `key` from eviction by this object's writes before it is read.
  void pin(const Digest& key) { directory_.pin(key); }

 private:
  CacheDirectory directory_;
  Observer& observer_;
  std::atomic<bool> write_failed_ = false;
  std::atomic<bool> limit_reached_ = false;
};

}  // namespace kinema
