// An input is a cache entry without its checksum, which is added here so that the records are read.

#include "core/throw_error.h"
#include "fuzz/small_models.h"
#include "fuzz/target.h"
#include "kinema/scan.h"
#include "store/digest.h"

namespace kinema::fuzz {
namespace {

/// A model, and a clip whose descriptors are the only entry of a cache.
struct CachedClip {
  CachedClip() {
    options.threads = 1;
    options.cache = CacheOptions{get_temp_path("cache")};
    model.predict(video, options);
    for (const auto& file : std::filesystem::recursive_directory_iterator(get_temp_path("cache"))) {
      if (file.is_regular_file() && file.path().stem().string().size() == 32) entry = file;
    }
    const std::string name = entry.stem();
    key = {std::stoull(name.substr(0, 16), nullptr, 16), std::stoull(name.substr(16), nullptr, 16)};
    records = read_file_bytes(entry);
    records.resize(records.size() - sizeof(Digest));
  }

  Model model = train_small_model(make_small_recipes().front());
  std::filesystem::path video = write_oscillating_clip("cached.y4m", 0, true);
  RunOptions options;
  std::filesystem::path entry;
  Digest key;
  std::string records;
};

const CachedClip& get_cached_clip() {
  static const CachedClip clip;
  return clip;
}

std::string serialize_digest(const Digest& digest) {
  return {reinterpret_cast<const char*>(&digest), sizeof digest};
}

void read_cache_entry(std::string_view input) {
  const CachedClip& clip = get_cached_clip();
  const std::string records(input);
  write_temp_file(clip.entry,
                  records + serialize_digest(hash_text(serialize_digest(clip.key) + records)));
  clip.model.predict(clip.video, clip.options);
  struct : ScanListener {
    void moment(const Moment& moment) override {
      if (moment.start > 10)
        throw_error(ErrorCode::kLimitExceeded,
                    "the video is valid, but exceeds the fuzzer's limit of 10 seconds");
    }
  } listener;
  scan(clip.model, clip.video, listener, {}, clip.options);
}

std::vector<std::string> make_cache_seeds() { return {get_cached_clip().records}; }

}  // namespace

const Target kCache{"cache", read_cache_entry, make_cache_seeds};

}  // namespace kinema::fuzz
