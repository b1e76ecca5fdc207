#pragma once

#include "dataset/folds.h"

namespace kinema {

/// Returns the clips that `protocol` uses, with `Clip::split` set if it has one split. Throws
/// unless `data` is a copy of the protocol's dataset.
Dataset select_published_clips(const Dataset& data, Protocol protocol, Observer& observer);

/// Divides the result of `select_published_clips` into folds.
FoldPlan plan_published_folds(const Dataset& data, Protocol protocol);

/// Keeps only the published split `split_number` as the dataset's split, and drops clips outside
/// it.
Dataset apply_published_split(Dataset data, int split_number, Observer& observer);

}  // namespace kinema
