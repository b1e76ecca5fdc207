// Entry format: the records, each prefixed with its 8-byte length, then a checksum of the key and
// all preceding bytes. Including the key makes an entry stored under the wrong name fail
// verification.

#include "store/cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "core/throw_error.h"

namespace kinema {
namespace {

template <class Value>
Bytes as_object_bytes(const Value& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <class Value>
Value read_value(File& file) {
  Value value{};
  file.read(std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

}  // namespace

Cache::Cache(const CacheOptions& options, Observer& observer)
    : directory_(options), observer_(observer) {}

std::optional<Cache::Reader> Cache::open_reader(const Digest& key) {
  pin(key);
  try {
    File file = File::open(directory_.get_entry_path(key), O_RDONLY | O_NONBLOCK);
    if (file.get_size() < sizeof(Digest)) return std::nullopt;
    const std::uint64_t size = file.get_size() - sizeof(Digest);
    Hasher checksum;
    checksum.update(as_object_bytes(key));
    file.read_chunks(size, [&](Bytes chunk) { checksum.update(chunk); });
    if (read_value<Digest>(file) != checksum.compute_digest()) return std::nullopt;
    futimens(file.descriptor(), nullptr);
    file.seek(0);
    return Reader(std::move(file), size);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Bytes> Cache::Reader::read_record() {
  if (remaining_bytes_ == 0) return std::nullopt;
  const auto length = read_value<std::uint64_t>(file_);
  if (remaining_bytes_ < sizeof length || length > remaining_bytes_ - sizeof length) {
    throw_error(ErrorCode::kIo, "{} changed while it was being read", file_.name());
  }
  remaining_bytes_ -= sizeof length + length;
  if (record_.size() < length) record_.resize(length);
  const auto record = std::span(record_).first(length);
  file_.read(record);
  return record;
}

/// Runs the write `operation`. On failure, discards this entry and disables all later writes.
template <class Operation>
void Cache::Writer::try_write(Operation operation) {
  try {
    operation();
  } catch (const std::runtime_error& error) {
    pending_entry_.reset();
    if (cache_->write_failed_.exchange(true)) return;
    cache_->observer_.warn(fmt::format("continuing with cache writes disabled: {}", error.what()));
  }
}

Cache::Writer::Writer(Cache& cache, const Digest& key) : cache_(&cache) {
  checksum_.update(as_object_bytes(key));
  if (cache.write_failed_) return;
  try_write([&] {
    pending_entry_ = std::make_unique<CacheDirectory::PendingEntry>(cache.directory_, key);
  });
}

void Cache::Writer::write_bytes(Bytes bytes) {
  if (!is_active()) return;
  checksum_.update(bytes);
  bool is_within_limit = true;
  try_write([&] { is_within_limit = pending_entry_->write(bytes); });
  if (is_within_limit) return;
  pending_entry_.reset();
  if (cache_->limit_reached_.exchange(true)) return;
  cache_->observer_.warn(
      "the cache has reached its size limit, so some videos will be decoded more than once");
}

void Cache::Writer::append(Bytes record) {
  write_bytes(as_object_bytes(std::uint64_t{record.size()}));
  write_bytes(record);
}

bool Cache::Writer::commit() {
  write_bytes(as_object_bytes(checksum_.compute_digest()));
  if (is_active()) try_write([&] { pending_entry_->publish(); });
  const bool is_stored = is_active();
  pending_entry_.reset();
  return is_stored;
}

}  // namespace kinema
