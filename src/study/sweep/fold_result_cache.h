#pragma once

#include <optional>

#include "api/evaluation_summary.h"
#include "api/recording_set.h"
#include "store/cache.h"

namespace kinema {

/// Caches the result of each recipe on each fold, if caching is enabled. The key covers every
/// input: the clips' content and labels, the fold, the complete recipe, the seed, the video options
/// and the code version.
class FoldResultCache {
 public:
  FoldResultCache(const RecordingSet& set, const RunOptions& options);

  std::optional<FoldResult> find(const Recipe& recipe, const Fold& fold);
  void store(const Recipe& recipe, const Fold& fold, const FoldResult& fold_result);

 private:
  Digest compute_key(const Recipe& recipe, const Fold& fold) const;

  std::vector<std::string> classes_;
  /// The digest of the inputs that are common to all entries.
  Digest context_digest_;
  std::optional<Cache> cache_;
};

}  // namespace kinema
