#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/image.h"
#include "dataset/motion_sketch.h"
#include "kinema/dataset.h"
#include "kinema/events.h"
#include "store/digest.h"

namespace kinema {

/// A labelled interval of a recording, or all of it, with its group and subject.
struct Segment : Clip {
  /// Its index in the complete dataset, as in a Fold.
  std::size_t clip_index = 0;
  /// Its index among the segments of the selected recordings. Rows of results are in this order.
  std::size_t position = 0;
};

/// The unit of data: one video and its annotations. A trimmed clip is a recording with one segment.
struct Recording {
  VideoInput video;
  /// Never empty.
  std::vector<Segment> segments{};
  /// The intervals in which time outside all segments is background, as clips without labels.
  std::vector<Clip> annotated_ranges{};
  /// False if the group of its segments is only the recording itself.
  bool has_named_groups = true;

  /// Set by `check_recordings`.
  std::optional<Digest> content_hash{};
  /// In seconds. `check_recordings` reads it from the header, which may be wrong or give 0.
  /// `run_first_pass` measures it, and finds the gaps.
  double duration = 0;
  std::vector<Gap> gaps{};
  /// From `check_recordings`. The size is read only with a region of interest or `video.area = 0`.
  Size frame_size{};
  double frame_rate = 0;
  /// Set by `run_first_pass`.
  std::optional<MotionSketch> sketch{};
  /// Equal for copies of one video: for exact ones after `check_recordings`, and for
  /// near-duplicates after `link_near_duplicates`.
  std::string content_key{};
};

/// Gives recordings that are connected by matching sketches one `content_key`.
void link_near_duplicates(std::span<Recording> recordings);

/// Groups clips by video, in the order of each video's first clip.
std::vector<Recording> make_recordings(std::span<const Clip> clips);
std::vector<Recording> make_recordings(const Dataset& data);

/// Returns the part of `recordings`, which are those of `data`, with the clips at `clip_indices`.
/// The intervals of the other clips are removed from the annotated ranges.
std::vector<Recording> select_recordings(const Dataset& data, std::span<const Recording> recordings,
                                         std::span<const std::size_t> clip_indices);

/// Returns all segments, by position.
std::vector<Segment> list_segments(std::span<const Recording> recordings);

/// Returns the parts of the annotated ranges that no segment covers, as clips without labels.
std::vector<Clip> find_background_intervals(const Recording& recording);
/// Returns the parts of `interval` outside `gaps`, which must be sorted.
std::vector<ClipInterval> subtract_gaps(ClipInterval interval, std::span<const Gap> gaps);

}  // namespace kinema
