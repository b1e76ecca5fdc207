#pragma once

#include <filesystem>
#include <vector>

#include "kinema/dataset.h"

namespace kinema {

/// A directory that may contain the split lists of a published dataset.
struct SplitListDirectory {
  std::filesystem::path path;
  /// Its `.txt` files, sorted. There is at least one.
  std::vector<std::filesystem::path> files;
  /// Neither specified by the user nor inside the dataset directory.
  bool is_external = false;
};

/// Returns candidates, most likely first: `explicit_directory` and its subdirectories if it is not
/// empty. Otherwise, each ancestor of the videos up to the parent of `root`, and their
/// subdirectories with names that suggest splits or lists.
std::vector<SplitListDirectory> find_split_list_directories(
    const std::filesystem::path& root, const std::vector<Clip>& clips,
    const std::filesystem::path& explicit_directory);

}  // namespace kinema
