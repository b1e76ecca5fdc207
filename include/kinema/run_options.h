#pragma once

#include <cstdint>
#include <optional>

#include "kinema/cache_options.h"
#include "kinema/observer.h"
#include "kinema/video.h"

namespace kinema {

class Workers;

/// Execution options. Threads, workers and the cache change no result.
struct RunOptions {
  std::uint64_t seed = 0;
  /// Zero uses every core, up to the cgroup's CPU quota.
  int threads = 0;
  /// Where descriptors are kept between folds and runs. Without it, videos are decoded again.
  std::optional<CacheOptions> cache;
  VideoOptions video;
  /// Skip unreadable clips instead of throwing.
  bool skip_bad = false;
  /// Continue when test clips share content or a group with training clips.
  bool allow_overlap = false;
  Observer* observer = &Observer::get_null_observer();
  /// Where videos are decoded and encoded, if not in this process. See `kinema/workers.h`.
  Workers* workers = nullptr;
};

}  // namespace kinema
