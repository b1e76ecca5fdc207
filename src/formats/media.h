#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "formats/annotations.h"

namespace kinema {

/// Returns the canonical path of `name` in `directory`, or nullopt if it does not exist. A symlink
/// keeps its own file name, which may encode its group.
std::optional<std::filesystem::path> find_file(const std::filesystem::path& directory,
                                               const std::string& name);

/// Returns the video in the directory of `file` that has the same stem, if there is exactly one.
std::optional<std::filesystem::path> find_sibling_video(const std::filesystem::path& file);

/// Returns an unlabelled clip that stands for the recording of an annotation file with no video.
Clip make_placeholder_clip(const std::filesystem::path& file);

/// Resolves the videos that one annotation file references. Tools record paths on the annotator's
/// machine, so a missing path is retried relative to the file, dropping leading directories one by
/// one.
class MediaFinder {
 public:
  MediaFinder(const std::filesystem::path& file, const DatasetReadContext& context);

  /// Returns an unlabelled clip of the entire video. `candidate_paths` are the file's references to
  /// it, in order of preference; the last is the most complete. A missing video is reported once.
  Clip resolve_video(const std::vector<std::string>& candidate_paths, std::size_t line);

 private:
  void check_single_origin(const std::filesystem::path& video, const MediaLink& link,
                           std::size_t line) const;
  std::optional<std::filesystem::path> search_candidates(
      std::vector<std::string> candidate_paths) const;

  std::filesystem::path file_;
  std::filesystem::path directory_;
  const DatasetReadContext& context_;
  std::map<std::string, std::filesystem::path> resolved_paths_;
};

}  // namespace kinema
