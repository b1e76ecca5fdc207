#pragma once

#include "dataset/folds.h"

namespace kinema {

/// Splits the training clips of `outer` for model selection without its test clips: by the
/// validation split if there is one, and otherwise into 3 or 2 folds. Indices refer to `data`.
/// `content_hashes` is as for `plan_folds`.
FoldPlan plan_inner_folds(const Dataset& data, const Fold& outer, std::uint64_t seed,
                          std::span<const std::string> content_hashes = {});

}  // namespace kinema
