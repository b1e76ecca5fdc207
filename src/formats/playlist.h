#pragma once

#include <vector>

#include "formats/annotations.h"

namespace kinema {

/// What BORIS reads from a video's header. Values that are unavailable are 0.
struct MediaHeader {
  /// The duration of the container, which includes sound that outlasts the video stream.
  double duration = 0;
  double stream_duration = 0;
  double frame_rate = 0;
  /// The durations are stated in the header, and not estimated.
  bool is_declared = false;
};

MediaHeader read_media_header(const std::filesystem::path& video);

/// Videos that were annotated consecutively on one continuous timeline.
class Playlist {
 public:
  /// If `durations` does not have one entry per video, the required durations are read from the
  /// videos. Otherwise each is checked against its video.
  Playlist(std::vector<Clip> videos, std::vector<double> durations, ErrorList& errors);

  /// For a playlist that may omit videos without events; their duration is the remainder of
  /// `total_seconds`. Reports an error if they could all precede the last video, whose first event
  /// is at `first_event_seconds`.
  void check_no_unlisted_predecessor(double total_seconds, double first_event_seconds,
                                     const DatasetReadContext& context) const;

  /// The timeline position at which each video starts.
  const std::vector<double>& start_times() const { return start_times_; }

  /// Splits the timeline interval from `start` to `end` into one clip per overlapping video.
  std::vector<Clip> split_interval(double start, double end) const;

 private:
  std::vector<Clip> videos_;
  std::vector<double> start_times_;
};

}  // namespace kinema
