#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "formats/annotations.h"

namespace kinema {

/// Reads the annotations of an ELAN file, with times relative to its first video. Adds the names of
/// all its tiers to `tier_names`.
std::vector<Annotation> read_elan(const std::filesystem::path& file,
                                  const DatasetReadContext& context,
                                  std::set<std::string>& tier_names);

}  // namespace kinema
