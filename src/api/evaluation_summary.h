#pragma once

#include <span>
#include <string>
#include <vector>

#include "dataset/folds.h"
#include "kinema/evaluate.h"

namespace kinema {

/// The result of training and testing on one fold.
struct FoldResult {
  /// One per test clip of the fold.
  std::vector<Prediction> predictions;
  std::size_t training_clip_count = 0;
  bool mirrored = false;
};

/// Returns `recipe` with the settings that `protocol` requires.
Recipe apply_protocol_overrides(Protocol protocol, const Recipe& recipe);

/// Whether the protocol's splits are published. They are used as they are, even with
/// near-duplicates on both sides, or the metrics would not be comparable with published ones.
inline bool has_fixed_splits(Protocol protocol) { return protocol > Protocol::kWeizmann; }

void warn_of_possible_leakage(const FoldPlan& plan, Observer& observer);

/// Builds an Evaluation without scan metrics. `fold_results` has one entry per fold of `plan`, with
/// scores in the order of `classes`. `skipped` lists the unreadable clips removed from `data`.
Evaluation summarise_folds(const Dataset& data, const FoldPlan& plan,
                           std::vector<std::string> classes,
                           std::span<const FoldResult> fold_results,
                           std::vector<SkippedClip> skipped);

}  // namespace kinema
