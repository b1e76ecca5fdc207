#pragma once

#include <map>

#include "kinema/matrix.h"
#include "study/detectors/detector_set.h"
#include "study/detectors/videos.h"

namespace kinema::detectors {

/// Pairs videos with the masks in a directory. A mask's relative path without its extension is a
/// suffix of its video's path: `walk/ido.avi` matches `walk/ido.mkv`, else `ido.mkv`, or an image
/// directory of that name.
class MaskFinder {
 public:
  MaskFinder(const std::filesystem::path& directory, const std::vector<StudyVideo>& videos);

  /// Throws UnsuitableVideoError unless exactly one mask matches `video`, and no other video.
  const std::filesystem::path& find_mask(const StudyVideo& video) const;

 private:
  std::filesystem::path directory_;
  /// The masks with the longest match for each video, and the number of videos that each matches.
  std::map<std::filesystem::path, std::vector<std::filesystem::path>> masks_;
  std::map<std::filesystem::path, int> match_counts_;
};

/// A video of silhouettes, light on black, with a frame for each frame of another video.
class SilhouetteMask {
 public:
  /// Throws UnsuitableVideoError if the mask is blank, or differs from `video` in frame count or
  /// aspect ratio. Resolution and frame rate may differ.
  SilhouetteMask(std::filesystem::path path, const VideoInfo& video, const VideoOptions& options);

  struct Coverage {
    /// For each list of boxes, a row for each box and a column for each shift.
    std::vector<Matrix> fractions;
    /// The silhouette fraction of the entire video.
    double overall_fraction = 0;
  };
  /// The silhouette fraction of each box, delayed by each of `shifts` steps. The part of a box
  /// outside the video is excluded.
  Coverage compute_coverage(const Detections& detections, std::span<const int> shifts) const;

 private:
  std::filesystem::path path_;
  VideoOptions options_;
  /// The analysed region of the frame.
  Region region_;
  /// A pixel is silhouette if its brightness, in [0, 1], exceeds this value.
  float threshold_ = 0;
};

}  // namespace kinema::detectors
