#pragma once

#include <cstdint>
#include <filesystem>

namespace kinema {

/// `$XDG_CACHE_HOME/kinema`, else `~/.cache/kinema`. Empty if the user has no home directory.
std::filesystem::path get_default_cache_directory();

struct CacheOptions {
  /// Kinema writes only to a subdirectory, and modifies no file that it did not create.
  std::filesystem::path directory = get_default_cache_directory();
  /// In bytes. The least recently used entries are evicted first.
  std::uint64_t size_limit = 10'000'000'000;
};

}  // namespace kinema
