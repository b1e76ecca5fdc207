#include "formats/kth.h"

#include <map>
#include <sstream>

#include "dataset/error_list.h"
#include "dataset/text.h"

namespace kinema {
namespace {

constexpr double kKthFramesPerSecond = 25;

struct KthEntry {
  std::size_t line = 0;
  std::vector<ClipInterval> ranges;
};

/// Parses "1-95, 96-185": 1-based, inclusive frame ranges. Returns an empty vector if malformed.
std::vector<ClipInterval> parse_ranges(std::istream& text) {
  std::vector<ClipInterval> ranges;
  char delimiter = 0;
  do {
    int first_frame = 0;
    int last_frame = 0;
    if (!(text >> first_frame >> delimiter >> last_frame) || delimiter != '-' || first_frame < 1 ||
        last_frame < first_frame)
      return {};
    // The user cannot correct the published list, so a range is clamped to the video's duration.
    ranges.push_back(
        {(first_frame - 1) / kKthFramesPerSecond, last_frame / kKthFramesPerSecond, true});
  } while (text >> delimiter && delimiter == ',');
  return text.eof() ? ranges : std::vector<ClipInterval>();
}

/// Keyed by video name, such as "person01_boxing_d1". Skips the header and the video marked
/// missing.
std::map<std::string, KthEntry> read_kth_sequences(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  std::map<std::string, KthEntry> entries;
  ErrorList errors(file);
  std::string_view remaining = text;
  for (std::size_t line = 1; !remaining.empty(); ++line) {
    std::istringstream tokens{std::string(consume_line(remaining))};
    std::string video;
    std::string keyword;
    if (!(tokens >> video >> keyword) || !video.starts_with("person") || keyword != "frames")
      continue;
    entries[video] = {line, parse_ranges(tokens)};
    if (entries[video].ranges.empty()) errors.add(line, "expected ranges such as '1-95, 96-185'");
  }
  if (entries.empty()) errors.add(0, "no line gives a video's frames");
  errors.throw_if_any();
  return entries;
}

/// Maps "person01_boxing_d1_uncomp.avi" to "person01_boxing_d1".
std::string make_kth_video_key(const Clip& clip) {
  const std::string stem = fold_case(clip.path.stem().string());
  return stem.substr(0, stem.find("_uncomp"));
}

}  // namespace

Split get_kth_split(std::string_view person) {
  const auto is_person_in = [&](std::string_view numbers) {
    return numbers.find(person.substr(person.size() - 2)) != std::string_view::npos;
  };
  if (is_person_in("02 03 05 06 07 08 09 10 22")) return Split::kTest;
  return is_person_in("01 04 19 20 21 23 24 25") ? Split::kValidation : Split::kTrain;
}

void split_into_kth_ranges(const std::filesystem::path& file, std::vector<Clip>& clips,
                           Observer& observer) {
  const std::map<std::string, KthEntry> entries = read_kth_sequences(file);
  std::vector<Clip> result;
  std::vector<std::string> unlisted_videos;
  for (Clip& clip : clips) {
    const auto entry = entries.find(make_kth_video_key(clip));
    if (entry == entries.end()) {
      if (!clip.labels.empty()) unlisted_videos.push_back(clip.name);
      result.push_back(clip);
      continue;
    }
    clip.source_file = file;
    clip.source_line = entry->second.line;
    for (const ClipInterval& range : entry->second.ranges) {
      clip.interval = range;
      result.push_back(clip);
    }
  }
  clips = std::move(result);
  if (!unlisted_videos.empty()) {
    observer.warn(
        fmt::format("{} has no ranges for these videos, which are used at full length: {}",
                    kKthSequencesFile, format_quoted_list(unlisted_videos)));
  }
}

}  // namespace kinema
