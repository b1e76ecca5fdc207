#pragma once

#include <optional>

#include "jobs/jobs.h"
#include "store/cache.h"

namespace kinema {

/// Stores the results of finished scan jobs, so that an interrupted batch resumes. Thread-safe.
class ScanCheckpoints {
 public:
  ScanCheckpoints(const CacheOptions& location, const Model& model, const RunOptions& options);

  /// Returns nullopt if the video is not a local file or directory. The key covers the file's
  /// status instead of its content, so that resuming does not read finished videos.
  std::optional<Digest> make_key(const ScanJob& job) const;

  bool contains(const Digest& key) { return cache_.open_reader(key).has_value(); }
  std::optional<ScanJobResult> load(const Digest& key);
  void store(const Digest& key, const ScanJobResult& result);

 private:
  Cache cache_;
  Digest model_hash_;
  VideoOptions video_options_;
};

}  // namespace kinema
