#include "formats/boris_observation.h"

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/media.h"
#include "formats/table.h"

namespace kinema {

Playlist BorisObservation::make_placeholder_playlist(ErrorList& errors) const {
  Clip clip = make_placeholder_clip(file);
  if (!id.empty()) {
    clip.path += "/" + id;
    clip.name = id;
  }
  return {{clip}, {}, errors};
}

void BorisObservation::append_annotations(const Playlist& playlist,
                                          std::vector<Annotation>& annotations) const {
  for (const Event& event : events) {
    for (Clip& clip : playlist.split_interval(event.start, event.end)) {
      clip.labels = {normalize_nfc(event.label)};
      clip.subject = normalize_nfc(event.subject);
      clip.source_line = event.line;
      annotations.push_back({std::move(clip), file.string() + '\n' + id, id, is_exhaustive});
    }
    if (annotations.size() > kMaxRowCount) {
      throw_error(ErrorCode::kLimitExceeded,
                  "{}: more than {} events, counting one for each video that it overlaps",
                  file.string(), kMaxRowCount);
    }
  }
}

void warn_about_skipped_observations(const std::vector<std::string>& ids, Observer& observer) {
  if (!ids.empty())
    observer.warn("these observations have no video and are skipped: " + format_quoted_list(ids));
}

}  // namespace kinema
