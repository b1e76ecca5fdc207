#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "kinema/observer.h"

namespace kinema {

struct ListedVideo {
  std::filesystem::path path;
  /// From a manifest's `subject` column, or empty.
  std::string subject{};
};

/// Whether `path` is a manifest or a directory of videos. A directory of numbered images is one
/// video, not a list.
bool is_video_list(const std::filesystem::path& path);

/// Expands each of `paths` that `is_video_list`, and returns each video once, in order. A directory
/// is searched recursively. Of a manifest, only the columns `path` and `subject` are read. Missing
/// videos are kept, so that the caller reports them with the other unreadable ones.
std::vector<ListedVideo> list_videos(std::span<const std::filesystem::path> paths,
                                     Observer& observer = Observer::get_null_observer());

}  // namespace kinema
