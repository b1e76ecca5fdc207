#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "kinema/run_options.h"
#include "store/cache.h"

namespace kinema {

/// Stores packed descriptors for reuse: in the disk cache or, without one, in memory of fixed
/// capacity. Thread-safe, and may be shared by the stores of several recipes.
class DescriptorCache {
 public:
  using Record = std::vector<std::byte>;
  /// Returns an entry's next record, which is valid until the next call.
  using Reader = std::function<std::optional<Bytes>()>;

  struct Key {
    /// The hash of the recipe tables that determine the descriptors.
    Digest features;
    /// The hash of those tables, the video, and all other inputs of the descriptors.
    Digest entry;
  };

  /// Stores nothing without `commit`. An entry that exceeds the capacity is discarded.
  class Writer {
   public:
    Writer(DescriptorCache& descriptor_cache, const Key& key);
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer() { descriptor_cache_.memory_used_ -= reserved_bytes_; }

    void append(Record record);
    void commit();

   private:
    DescriptorCache& descriptor_cache_;
    Key key_;
    std::optional<Cache::Writer> file_;
    std::vector<Record> records_;
    std::size_t reserved_bytes_ = 0;
    bool fits_ = true;
  };

  /// `options` must outlive the cache.
  explicit DescriptorCache(const RunOptions& options, std::size_t memory_capacity = 1'000'000'000);

  /// In bytes.
  std::uint64_t get_capacity() const;
  /// Marks an entry that will be read, so that it is not evicted.
  void pin_entry(const Key& key);
  /// Empty if there is no such entry.
  Reader read(const Key& key);
  /// Releases the entries of one recipe. Must not run concurrently with reads or writes.
  void release(const Digest& features);

 private:
  const RunOptions& options_;
  std::size_t memory_capacity_;
  std::optional<Cache> disk_cache_;
  std::mutex mutex_;
  std::map<Digest, std::map<Digest, std::vector<Record>>> memory_;
  std::atomic<std::size_t> memory_used_ = 0;
};

}  // namespace kinema
