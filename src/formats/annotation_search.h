#pragma once

// Decides which files of a directory are read as annotations.

#include <filesystem>
#include <vector>

#include "kinema/observer.h"

namespace kinema {

/// Returns the manifests, BORIS files and ELAN files in and below `directory`, without unreviewed
/// scans. Returns an empty vector if its subdirectories are classes.
std::vector<std::filesystem::path> find_annotation_files(const std::filesystem::path& directory,
                                                         Observer& observer);

/// Returns all files of events in and below `directory`, whether annotated or predicted.
std::vector<std::filesystem::path> find_event_files(const std::filesystem::path& directory,
                                                    Observer& observer);

}  // namespace kinema
