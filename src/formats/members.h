#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "dataset/published_sets.h"
#include "formats/split_list_directories.h"
#include "formats/split_lists.h"

namespace kinema {

/// The identity, labels and splits of a video in its published dataset.
struct PublishedVideo {
  /// The same for all copies of the video.
  std::string video_id;
  /// Sorted. Empty if unknown.
  std::vector<std::string> labels;
  SplitAssignments split_assignments{};
};

/// The videos of a directory that belong to one published dataset.
struct DatasetMembership {
  std::map<std::filesystem::path, PublishedVideo> members;
  /// Files that are distributed with the dataset but are not among its clips.
  std::set<std::filesystem::path> auxiliary_files;
  /// The directory of the split lists that were read, or empty.
  std::filesystem::path list_directory;

  std::size_t size() const { return members.size() + auxiliary_files.size(); }
};

/// `has_explicit_lists` is whether the user specified `directories`. If not, and the clips have
/// labels without the lists, invalid lists cause only a warning.
DatasetMembership find_published_videos(const PublishedDataset& set, const std::vector<Clip>& clips,
                                        std::span<const SplitListDirectory> directories,
                                        bool has_explicit_lists, Observer& observer);

}  // namespace kinema
