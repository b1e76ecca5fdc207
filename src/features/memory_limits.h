#pragma once

// Each recipe key has its own range, but their combination can require unbounded memory. These
// checks throw before the allocation.

#include <vector>

#include "features/feature_options.h"

namespace kinema {

/// Checks the tile maps for frames of `frame_size`, over `options.get_history_step_count()` steps.
void check_map_memory_limit(const FeatureOptions& options, Size frame_size);

/// Checks one block's `tubes`, indexed by sampler, and their descriptors.
void check_tube_memory_limit(const FeatureOptions& options,
                             const std::vector<std::vector<Tube>>& tubes);

}  // namespace kinema
