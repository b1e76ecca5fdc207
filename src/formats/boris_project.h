#pragma once

#include <filesystem>
#include <vector>

#include "formats/annotations.h"

namespace kinema {

/// Reads the events of every observation in a BORIS project, with times relative to each video.
std::vector<Annotation> read_boris_project(const std::filesystem::path& file,
                                           const DatasetReadContext& context);

}  // namespace kinema
