#include "extraction/descriptor_cache.h"

#include <memory>
#include <utility>

namespace kinema {

DescriptorCache::Writer::Writer(DescriptorCache& descriptor_cache, const Key& key)
    : descriptor_cache_(descriptor_cache), key_(key) {
  if (descriptor_cache.disk_cache_) file_ = descriptor_cache.disk_cache_->open_writer(key.entry);
}

void DescriptorCache::Writer::append(Record record) {
  if (file_) return file_->append(record);
  if (!fits_) return;
  reserved_bytes_ += record.size();
  fits_ = (descriptor_cache_.memory_used_ += record.size()) <= descriptor_cache_.memory_capacity_;
  if (fits_) return records_.push_back(std::move(record));
  records_.clear();
  descriptor_cache_.memory_used_ -= std::exchange(reserved_bytes_, 0);
}

void DescriptorCache::Writer::commit() {
  if (file_) return void(file_->commit());
  const std::lock_guard lock(descriptor_cache_.mutex_);
  if (fits_ && descriptor_cache_.memory_[key_.features]
                   .try_emplace(key_.entry, std::move(records_))
                   .second) {
    reserved_bytes_ = 0;
  }
}

DescriptorCache::DescriptorCache(const RunOptions& options, std::size_t memory_capacity)
    : options_(options), memory_capacity_(memory_capacity) {
  if (options.cache) disk_cache_.emplace(*options.cache, *options.observer);
}

std::uint64_t DescriptorCache::get_capacity() const {
  return options_.cache ? options_.cache->size_limit : memory_capacity_;
}

void DescriptorCache::pin_entry(const Key& key) {
  if (disk_cache_) disk_cache_->pin(key.entry);
}

DescriptorCache::Reader DescriptorCache::read(const Key& key) {
  if (disk_cache_) {
    std::optional<Cache::Reader> file = disk_cache_->open_reader(key.entry);
    if (!file) return {};
    return [reader = std::make_shared<Cache::Reader>(std::move(*file))] {
      return reader->read_record();
    };
  }
  const std::lock_guard lock(mutex_);
  const auto& entries = memory_[key.features];
  const auto found = entries.find(key.entry);
  if (found == entries.end()) return {};
  return [record = found->second.begin(), end = found->second.end()]() mutable {
    return record == end ? std::optional<Bytes>() : *record++;
  };
}

void DescriptorCache::release(const Digest& features) {
  // A Cache instance never evicts the entries that it has used, but a new instance may.
  if (options_.cache) disk_cache_.emplace(*options_.cache, *options_.observer);
  for (const auto& [entry, records] : memory_[features]) {
    for (const Record& record : records) memory_used_ -= record.size();
  }
  memory_.erase(features);
}

}  // namespace kinema
