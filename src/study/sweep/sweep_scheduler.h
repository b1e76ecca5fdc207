#pragma once

#include <optional>

#include "api/first_pass.h"
#include "api/fold_observer.h"
#include "study/sweep/fold_result_cache.h"
#include "study/sweep/variant.h"

namespace kinema {

/// Runs recipes on folds in an order that reuses each stage whose settings they have in common:
///
///     frames, flow, tile maps -> descriptors -> codebooks, signatures -> classifier
class SweepScheduler {
 public:
  /// Reads the videos, which fixes the clip set for all recipes. `plan_folds` is called before they
  /// are decoded, and again after that, since clips may have been removed.
  SweepScheduler(Dataset data, std::vector<CandidateRecipe> candidates, const RunOptions& options,
                 const std::function<std::vector<Fold>(RecordingSet&)>& plan_folds);

  const RecordingSet& recording_set() const { return set_; }
  /// Returns the results, indexed by candidate and then by fold.
  std::vector<std::vector<FoldResult>> run() &&;

 private:
  /// Indices of candidates that have the same signatures.
  using CandidateGroup = std::vector<std::size_t>;

  const Recipe& get_group_recipe(const CandidateGroup& group) const {
    return candidates_[group.front()].recipe;
  }
  /// For the dataset of `recipe`, which is read before those of `later_groups`.
  CacheSharing make_sharing_options(const Recipe& recipe,
                                    std::span<const CandidateGroup> later_groups) const;
  /// Loads results from `result_cache_`, and removes the groups whose results are complete.
  void load_cached_results();
  void run_group(std::size_t index);
  void run_fold(const FirstPass& first_pass, const JobContext& context,
                const CandidateGroup& pending, std::size_t fold);

  std::vector<CandidateRecipe> candidates_;
  /// Groups with the same descriptors are adjacent.
  std::vector<CandidateGroup> groups_;
  FoldObserver observer_;
  RunOptions options_;
  std::shared_ptr<DescriptorCache> descriptor_cache_;
  RecordingSet set_;
  std::optional<FoldResultCache> result_cache_;
  std::vector<Fold> folds_;
  std::vector<std::vector<FoldResult>> fold_results_;
};

}  // namespace kinema
