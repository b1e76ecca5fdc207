#pragma once

#include "dataset/folds.h"
#include "dataset/leakage.h"
#include "dataset/recording.h"
#include "kinema/run_options.h"
#include "recipe/stages.h"

namespace kinema {

/// Returns the fingerprint of each segment, by position. The result points into `recordings`.
std::vector<SplitMember> list_split_members(std::span<const Recording> recordings,
                                            const Recipe::Stages& recipe);

/// Throws if a fold exceeds the classifier's limit or, without `allow_overlap`, if its training and
/// test clips share a video or a group. `recordings` are those of the complete dataset.
void check_folds(std::span<const Fold> folds, std::span<const Recording> recordings,
                 const Recipe::Stages& recipe, const RunOptions& options);

}  // namespace kinema
