#pragma once

#include <vector>

#include "kinema/dataset.h"

namespace kinema {

/// Validates, sorts and groups `clips` like the rows of a manifest. Each clip needs a path, a name
/// and a label. Either all clips have a group, or none has.
Dataset make_dataset(std::vector<Clip> clips);

}  // namespace kinema
