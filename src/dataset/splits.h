#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kinema/dataset.h"

namespace kinema {

/// Parses the common names of the three splits, case-insensitively.
std::optional<Split> parse_split(std::string_view name);

/// Returns the clip indices that are not in `indices`, which must be sorted.
std::vector<std::size_t> complement_clip_indices(const Dataset& data,
                                                 std::span<const std::size_t> indices);

/// Throws unless `data` has at least two classes, or one class and recordings that provide
/// background.
void require_two_classes(const Dataset& data);

}  // namespace kinema
