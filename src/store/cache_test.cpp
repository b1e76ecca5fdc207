#include "store/cache.h"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "core/testing.h"
#include "store/testing.h"

namespace kinema {
namespace {

using Records = std::vector<std::string>;

class CacheTest : public testing::Test {
 protected:
  /// The default `size_limit` fits three entries of `kilobyte_records`, but not four.
  Cache make_cache(std::uint64_t size_limit = 3500) {
    return {{directory.path(), size_limit}, observer};
  }

  static bool store_entry(Cache& cache, std::string_view key, const Records& records) {
    Cache::Writer writer = cache.open_writer(hash_text(key));
    for (const std::string& record : records) writer.append(as_byte_span(record));
    return writer.commit();
  }
  static std::optional<Records> read_entry(Cache& cache, std::string_view key) {
    auto reader = cache.open_reader(hash_text(key));
    if (!reader) return std::nullopt;
    Records records;
    while (const auto record = reader->read_record()) {
      records.emplace_back(reinterpret_cast<const char*>(record->data()), record->size());
    }
    return records;
  }
  std::filesystem::path get_entry_path(std::string_view key) const {
    return CacheDirectory({directory.path()}).get_entry_path(hash_text(key));
  }
  std::filesystem::path get_entries_directory() const { return get_entry_path("").parent_path(); }
  /// Stores "a", "b" and "c" through a separate Cache, with access times one hour apart.
  void populate_cache() {
    Cache cache = make_cache();
    auto time = std::filesystem::file_time_type::clock::now() - std::chrono::hours(9);
    for (const char* key : {"a", "b", "c"}) {
      store_entry(cache, key, kilobyte_records);
      std::filesystem::last_write_time(get_entry_path(key), time += std::chrono::hours(1));
    }
  }
  std::string list_stored_keys() const {
    std::string keys;
    for (const char* key : {"a", "b", "c", "d", "e"})
      keys += exists(get_entry_path(key)) ? key : "";
    return keys;
  }

  const Records kilobyte_records{std::string(1000, 'x')};
  TemporaryDirectory directory;
  WarningRecorder observer;
};

TEST_F(CacheTest, PersistsRecordsAcrossInstances) {
  const Records records{"one", "", std::string(200'000, 'z'), "four"};
  Cache first = make_cache(1'000'000);
  EXPECT_EQ(read_entry(first, "a"), std::nullopt);
  EXPECT_TRUE(store_entry(first, "a", records));
  EXPECT_TRUE(store_entry(first, "b", {}));
  Cache second = make_cache();
  EXPECT_EQ(read_entry(second, "a"), records);
  EXPECT_EQ(read_entry(second, "b"), Records());
  EXPECT_THAT(observer.warnings, testing::IsEmpty());
}

TEST_F(CacheTest, RemovesUncommittedEntry) {
  Cache cache = make_cache();
  cache.open_writer(hash_text("a")).append(as_byte_span("half"));
  EXPECT_THAT(list_file_names(get_entries_directory()), testing::IsEmpty());
}

TEST_F(CacheTest, TreatsCorruptEntryAsMiss) {
  Cache cache = make_cache();
  store_entry(cache, "a", {"one", "two"});
  const std::string original_bytes = read_file_content(get_entry_path("a"));
  for (std::size_t offset = 0; offset < original_bytes.size(); ++offset) {
    std::string flipped_bytes = original_bytes;
    flipped_bytes[offset] ^= 1;
    for (const std::string& corrupted_bytes :
         {flipped_bytes, original_bytes.substr(0, offset), original_bytes + '\0'}) {
      directory.write_file(get_entry_path("a"), corrupted_bytes);
      EXPECT_EQ(read_entry(cache, "a"), std::nullopt) << offset;
    }
  }
  directory.write_file(get_entry_path("b"), original_bytes);
  EXPECT_EQ(read_entry(cache, "b"), std::nullopt);
  store_entry(cache, "a", {"anew"});
  EXPECT_EQ(read_entry(cache, "a"), Records{"anew"});
}

TEST_F(CacheTest, EvictsLeastRecentlyUsedEntry) {
  populate_cache();
  Cache reading_cache = make_cache();
  read_entry(reading_cache, "a");
  Cache writing_cache = make_cache();
  EXPECT_TRUE(store_entry(writing_cache, "d", kilobyte_records));
  EXPECT_EQ(list_stored_keys(), "acd");
}

TEST_F(CacheTest, DoesNotEvictPinnedEntries) {
  populate_cache();
  Cache cache = make_cache();
  cache.pin(hash_text("a"));
  read_entry(cache, "b");
  EXPECT_TRUE(store_entry(cache, "d", kilobyte_records));
  EXPECT_FALSE(store_entry(cache, "e", kilobyte_records));
  EXPECT_FALSE(store_entry(cache, "e", kilobyte_records));
  EXPECT_EQ(list_stored_keys(), "abd");
  EXPECT_EQ(list_file_names(get_entries_directory()).size(), 3);
  EXPECT_THAT(observer.warnings, testing::ElementsAre(testing::HasSubstr("size limit")));
}

TEST_F(CacheTest, CountsEntriesOfOtherInstances) {
  Cache first_cache = make_cache();
  Cache other_cache = make_cache();
  store_entry(first_cache, "a", kilobyte_records);
  store_entry(other_cache, "b", kilobyte_records);
  store_entry(other_cache, "c", kilobyte_records);
  store_entry(first_cache, "d", kilobyte_records);
  EXPECT_EQ(list_stored_keys().size(), 3);
}

TEST_F(CacheTest, NeverRemovesUnrelatedFiles) {
  populate_cache();
  const std::vector<std::filesystem::path> unrelated_files{
      directory.write_file("thesis.tex", kilobyte_records[0]),
      directory.write_file(get_entries_directory() / "abc", kilobyte_records[0]),
      directory.write_file(get_entries_directory() / "my.kinema-entry", kilobyte_records[0]),
      directory.write_file(get_entries_directory() / "my.kinema-draft", kilobyte_records[0])};
  Cache cache = make_cache(1100);
  EXPECT_TRUE(store_entry(cache, "d", kilobyte_records));
  EXPECT_EQ(list_stored_keys(), "d");
  for (const auto& path : unrelated_files) EXPECT_TRUE(exists(path)) << path;
}

TEST_F(CacheTest, RemovesOrphanedButNotLockedPendingEntries) {
  const std::string large_record(100'000, 'x');
  if (fork() == 0) {
    Cache killed_cache = make_cache(1'000'000);
    Cache::Writer writer = killed_cache.open_writer(hash_text("a"));
    writer.append(as_byte_span(large_record));
    _exit(0);
  }
  wait(nullptr);
  ASSERT_EQ(list_file_names(get_entries_directory()).size(), 1);
  Cache running_cache = make_cache(1'000'000);
  Cache::Writer writer = running_cache.open_writer(hash_text("b"));
  writer.append(as_byte_span(large_record));
  Cache other_cache = make_cache(1'000'000);
  store_entry(other_cache, "c", kilobyte_records);
  EXPECT_TRUE(writer.commit());
  EXPECT_EQ(list_stored_keys(), "bc");
  EXPECT_EQ(list_file_names(get_entries_directory()).size(), 2);
}

TEST_F(CacheTest, WarnsOnceIfDirectoryCannotBeCreated) {
  Cache cache({directory.write_file("file", "") / "cache"}, observer);
  EXPECT_FALSE(store_entry(cache, "a", kilobyte_records));
  EXPECT_FALSE(store_entry(cache, "b", kilobyte_records));
  EXPECT_EQ(read_entry(cache, "a"), std::nullopt);
  EXPECT_THAT(observer.warnings, testing::ElementsAre(testing::HasSubstr("file/cache")));
}

TEST_F(CacheTest, WarnsOnceIfDiskIsFull) {
  Cache cache = make_cache();
  {
    const FileSizeLimit limit(500);
    store_entry(cache, "a", kilobyte_records);
    store_entry(cache, "b", kilobyte_records);
  }
  EXPECT_THAT(list_file_names(get_entries_directory()), testing::IsEmpty());
  EXPECT_EQ(observer.warnings.size(), 1);
}

TEST_F(CacheTest, ConcurrentReadersNeverSeePartialEntries) {
  Cache caches[] = {make_cache(20'000), make_cache(20'000)};
  std::atomic<int> hit_count = 0;
  std::vector<std::thread> threads(4);
  for (std::size_t index = 0; index < threads.size(); ++index) {
    threads[index] = std::thread([&, index] {
      Random random(index);
      for (int iteration = 0; iteration < 200; ++iteration) {
        const std::string key = std::to_string(random.sample_index(40));
        const Records records{key, kilobyte_records[0]};
        if (const auto found = read_entry(caches[index % 2], key)) {
          EXPECT_EQ(*found, records);
          ++hit_count;
        } else {
          store_entry(caches[index % 2], key, records);
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_GT(hit_count, 0);
  EXPECT_THAT(observer.warnings, testing::Each(testing::HasSubstr("size limit")));
}

}  // namespace
}  // namespace kinema
