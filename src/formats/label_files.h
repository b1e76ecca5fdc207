#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "formats/annotations.h"

namespace kinema {

struct LabelFiles {
  std::vector<Annotation> annotations;
  /// "a manifest", "3 ELAN files".
  std::string description;
};

/// Reads manifests, BORIS files, ELAN files and JSON Lines, detecting the format of each.
LabelFiles read_label_files(std::span<const std::filesystem::path> files,
                            const DatasetReadContext& context);

/// Maps each video of a session to a name common to all videos of that session.
std::map<std::filesystem::path, std::string> map_videos_to_sessions(
    const std::vector<Annotation>& annotations);

}  // namespace kinema
