#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "kinema/cache_options.h"
#include "store/digest.h"
#include "store/file.h"

namespace kinema {

/// Manages a cache's file names, total size and LRU eviction order. Thread-safe.
///
/// Processes that share a directory need no common index. An entry is published by an atomic
/// rename, and its modification time records its last access. Each process rescans the directory
/// after adding 1/16 of the size limit, so one process can exceed the limit by about that much.
class CacheDirectory {
 public:
  /// An entry that is being written. Its bytes count against the size limit immediately, and its
  /// file lock distinguishes it from a file orphaned by a killed process. Removed unless published.
  class PendingEntry {
   public:
    PendingEntry(CacheDirectory& directory, const Digest& key);
    PendingEntry(const PendingEntry&) = delete;
    PendingEntry& operator=(const PendingEntry&) = delete;
    ~PendingEntry();

    /// Returns false if `bytes` would exceed the size limit.
    [[nodiscard]] bool write(Bytes bytes);
    void publish();

   private:
    CacheDirectory& directory_;
    Digest key_;
    std::filesystem::path path_;
    File file_;
    std::uint64_t reserved_bytes_ = 0;
  };

  explicit CacheDirectory(const CacheOptions& options);

  std::filesystem::path get_entry_path(const Digest& key) const;
  /// Protects the entry for `key` from eviction by this object.
  void pin(const Digest& key);

 private:
  struct CacheEntryInfo {
    std::filesystem::path path;
    std::filesystem::file_time_type last_access_time;
    std::uint64_t size = 0;
  };

  std::filesystem::path create_pending_path(const Digest& key) const;
  bool reserve(std::uint64_t byte_count);
  void scan_entries();
  bool evict_oldest_entry();

  const std::filesystem::path path_;
  const std::uint64_t size_limit_;

  std::mutex mutex_;
  std::set<std::filesystem::path> pinned_paths_;
  std::vector<CacheEntryInfo> eviction_candidates_;  // The least recently used entry is last.
  std::uint64_t entry_bytes_ = 0;
  std::uint64_t pending_bytes_ = 0;
  std::optional<std::uint64_t> bytes_added_since_scan_;
};

}  // namespace kinema
