#pragma once

#include <vector>

#include "kinema/dataset.h"

namespace kinema {

/// Returns the intervals of `data.recordings` that no clip covers, as clips without labels.
std::vector<Clip> find_unlabelled_intervals(const Dataset& data);

/// If `data` has exactly one class, adds its unlabelled intervals as `kBackground` clips, because a
/// classifier needs two classes. Otherwise returns `data` unchanged.
Dataset add_background_class(Dataset data);

}  // namespace kinema
