#include "store/cache_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <utility>

#include "core/throw_error.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEntryExtension = ".kinema-entry";
constexpr std::string_view kPendingExtension = ".kinema-draft";
constexpr std::size_t kKeyDigitCount = 32;
constexpr std::size_t kTokenDigitCount = 16;

/// Only files named with `digit_count` hex digits and `extension` are ever counted or removed.
bool has_cache_file_name(const fs::path& path, std::size_t digit_count,
                         std::string_view extension) {
  const std::string name = path.filename();
  return name.find_first_not_of("0123456789abcdef") == digit_count &&
         name.substr(digit_count) == extension;
}

void remove_if_orphaned(const fs::path& pending_path, std::uint64_t size,
                        fs::file_time_type write_time) {
  // A writer locks the file after creating it and before writing the first byte.
  if (size == 0 && fs::file_time_type::clock::now() - write_time < std::chrono::minutes(1)) return;
  const int descriptor = open(pending_path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) unlink(pending_path.c_str());
  close(descriptor);
}

fs::path get_directory_from_environment(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): never set by us
  return value != nullptr && value[0] == '/' ? value : "";
}

}  // namespace

fs::path get_default_cache_directory() {
  if (const fs::path xdg = get_directory_from_environment("XDG_CACHE_HOME"); !xdg.empty()) {
    return xdg / "kinema";
  }
  const fs::path home = get_directory_from_environment("HOME");
  return home.empty() ? home : home / ".cache" / "kinema";
}

CacheDirectory::CacheDirectory(const CacheOptions& options)
    : path_(options.directory / "kinema-entries"), size_limit_(options.size_limit) {}

fs::path CacheDirectory::get_entry_path(const Digest& key) const {
  return path_ / fmt::format("{}{}", key.to_hex(), kEntryExtension);
}

fs::path CacheDirectory::create_pending_path(const Digest& key) const {
  if (!path_.has_parent_path())
    throw_error(ErrorCode::kIo,
                "the cache directory is unset, and there is no home directory for the default");
  std::error_code error;
  fs::create_directories(path_.parent_path(), error);
  // Mode 0700: descriptors reveal video content, so only the owner may read them.
  if (!error && mkdir(path_.c_str(), 0700) != 0 && errno != EEXIST) {
    error.assign(errno, std::generic_category());
  }
  if (error) throw_error(ErrorCode::kIo, "cannot create {}: {}", path_.string(), error.message());
  return path_ / fmt::format("{}{}{}", key.to_hex(), generate_unique_token(), kPendingExtension);
}

void CacheDirectory::pin(const Digest& key) {
  const std::lock_guard lock(mutex_);
  pinned_paths_.insert(get_entry_path(key));
}

bool CacheDirectory::reserve(std::uint64_t byte_count) {
  if (byte_count > size_limit_) return false;
  const std::lock_guard lock(mutex_);
  if (!bytes_added_since_scan_ || *bytes_added_since_scan_ > size_limit_ / 16) scan_entries();
  while (entry_bytes_ + pending_bytes_ + byte_count > size_limit_) {
    if (!evict_oldest_entry()) return false;
  }
  pending_bytes_ += byte_count;
  return true;
}

void CacheDirectory::scan_entries() {
  eviction_candidates_.clear();
  entry_bytes_ = 0;
  bytes_added_since_scan_ = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(path_)) {
    std::error_code stat_error;  // Another process may remove a file at any time.
    if (!fs::is_regular_file(file.symlink_status(stat_error))) continue;
    const std::uint64_t size = file.file_size(stat_error);
    if (stat_error) continue;
    const fs::file_time_type last_access_time = file.last_write_time(stat_error);
    if (stat_error) continue;
    if (has_cache_file_name(file, kKeyDigitCount, kEntryExtension)) {
      eviction_candidates_.push_back({file, last_access_time, size});
      entry_bytes_ += size;
    } else if (has_cache_file_name(file, kKeyDigitCount + kTokenDigitCount, kPendingExtension)) {
      remove_if_orphaned(file, size, last_access_time);
    }
  }
  std::ranges::sort(eviction_candidates_, std::greater(), &CacheEntryInfo::last_access_time);
}

bool CacheDirectory::evict_oldest_entry() {
  while (!eviction_candidates_.empty()) {
    const CacheEntryInfo oldest = std::move(eviction_candidates_.back());
    eviction_candidates_.pop_back();
    std::error_code error;
    const bool was_accessed_since_scan =
        fs::last_write_time(oldest.path, error) > oldest.last_access_time;
    if (was_accessed_since_scan || pinned_paths_.contains(oldest.path)) continue;
    fs::remove(oldest.path, error);
    if (error) continue;
    entry_bytes_ -= std::min(entry_bytes_, oldest.size);
    return true;
  }
  return false;
}

CacheDirectory::PendingEntry::PendingEntry(CacheDirectory& directory, const Digest& key)
    : directory_(directory),
      key_(key),
      path_(directory.create_pending_path(key)),
      file_(File::open(path_, O_WRONLY | O_CREAT | O_EXCL, "in " + directory.path_.string())) {
  flock(file_.descriptor(), LOCK_EX);
}

CacheDirectory::PendingEntry::~PendingEntry() {
  if (!path_.empty()) unlink(path_.c_str());
  const std::lock_guard lock(directory_.mutex_);
  directory_.pending_bytes_ -= reserved_bytes_;
}

bool CacheDirectory::PendingEntry::write(Bytes bytes) {
  if (!directory_.reserve(bytes.size())) return false;
  reserved_bytes_ += bytes.size();
  file_.write(bytes);
  return true;
}

void CacheDirectory::PendingEntry::publish() {
  file_.flush();
  const fs::path entry = directory_.get_entry_path(key_);
  const std::lock_guard lock(directory_.mutex_);
  std::error_code size_error;
  const std::uint64_t replaced_size = fs::file_size(entry, size_error);
  file_.check_success(std::rename(path_.c_str(), entry.c_str()) == 0, "write");
  path_.clear();
  directory_.pinned_paths_.insert(entry);
  directory_.entry_bytes_ += reserved_bytes_;
  if (!size_error) directory_.entry_bytes_ -= std::min(directory_.entry_bytes_, replaced_size);
  directory_.bytes_added_since_scan_ =
      directory_.bytes_added_since_scan_.value_or(0) + reserved_bytes_;
  directory_.pending_bytes_ -= std::exchange(reserved_bytes_, 0);
}

}  // namespace kinema
