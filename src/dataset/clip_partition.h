#pragma once

#include <span>
#include <string>
#include <vector>

#include "dataset/balance.h"
#include "dataset/folds.h"

namespace kinema {

// Partitions clips into groups that must stay on one side of a split. Each group is returned as a
// `Fold` whose `test` holds its clip indices.

std::vector<Fold> partition_by_group(const Dataset& data);
/// One group per recording, unless user-defined groups subdivide it.
std::vector<Fold> partition_by_recording(const Dataset& data);

/// Like the two functions above, but throw unless every class is in at least two groups.
std::vector<Fold> partition_by_group_checked(const Dataset& data);
std::vector<Fold> partition_by_recording_checked(const Dataset& data);

/// Merges the `groups` that contain copies of one video, identified by equal `content_keys`.
std::vector<Fold> merge_duplicate_groups(const Dataset& data, std::vector<Fold> groups,
                                         std::span<const std::string> content_keys);

ClassCounts count_classes(const Dataset& data, std::span<const std::size_t> clip_indices);

/// Returns the classes whose clips are all in one fold's test set, so that it cannot train on them.
std::vector<std::string> find_untrained_classes(const Dataset& data,
                                                const std::vector<Fold>& folds);

/// Sets each fold's `train` to the complement of its `test`.
void assign_training_indices(const Dataset& data, std::vector<Fold>& folds);

}  // namespace kinema
