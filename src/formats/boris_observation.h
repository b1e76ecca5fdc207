#pragma once

// What BORIS projects and exports have in common.

#include <string>
#include <vector>

#include "formats/annotations.h"
#include "formats/playlist.h"

namespace kinema {

struct BorisObservation {
  /// Times are on the playlist's timeline, without the time offset.
  struct Event {
    std::string label;
    std::string subject;
    double start = 0;
    double end = 0;
    std::size_t line = 0;
  };

  std::filesystem::path file;
  std::string id;
  std::vector<Event> events{};
  /// See `Annotation::is_exhaustive`.
  bool is_exhaustive = false;

  /// A playlist with a placeholder, for the analysis of an observation that has no video.
  Playlist make_placeholder_playlist(ErrorList& errors) const;
  /// Appends an annotation for each event and each video that it overlaps.
  void append_annotations(const Playlist& playlist, std::vector<Annotation>& annotations) const;
};

void warn_about_skipped_observations(const std::vector<std::string>& ids, Observer& observer);

}  // namespace kinema
