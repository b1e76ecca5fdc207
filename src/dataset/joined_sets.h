#pragma once

#include <string>

#include "kinema/dataset.h"

namespace kinema {

struct JoinedDatasets {
  /// The training clips of the first dataset, with the test clips of the second as the test split.
  Dataset data;
  /// Sentences, each preceded by a space, about classes whose names differ between the datasets.
  std::string class_matching_summary;
};

/// Renames the classes of `test` to the matching classes of `training`. Drops test clips without a
/// matching class, and throws if no class matches.
JoinedDatasets join_datasets(const Dataset& training, const Dataset& test, Observer& observer);

}  // namespace kinema
