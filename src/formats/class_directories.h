#pragma once

#include <filesystem>
#include <vector>

#include "kinema/dataset.h"

namespace kinema {

/// Recursively finds the videos and image sequence directories under `root`.
std::vector<std::filesystem::path> find_clip_paths(const std::filesystem::path& root);

/// Recursively finds the clips under `root`. The label is the first-level directory name, or the
/// second-level name if the first level is named after splits. A video outside every class
/// directory has no label.
std::vector<Clip> read_class_directories(const std::filesystem::path& root, Observer& observer);

/// Whether `directory` has subdirectories, or has videos and no image sequence.
bool has_clips(const std::filesystem::path& directory);

}  // namespace kinema
