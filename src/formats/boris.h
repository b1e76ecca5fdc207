#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/annotations.h"

namespace kinema {

/// Reads the events of an aggregated or tabular BORIS export, with times relative to each video.
/// Returns nullopt if `text` is not a BORIS export.
std::optional<std::vector<Annotation>> read_boris(const std::filesystem::path& file,
                                                  std::string_view text,
                                                  const DatasetReadContext& context);

}  // namespace kinema
