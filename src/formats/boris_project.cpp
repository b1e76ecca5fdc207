#include "formats/boris_project.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/boris_observation.h"
#include "formats/media.h"
#include "formats/scan_marks.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
/// Whether each behaviour of the ethogram is a state, and not a point event.
using BorisEthogram = std::map<std::string, bool>;

/// Python writes the time of an event in an untimed image as `NaN`, which is not JSON.
std::string replace_nan_with_null(std::string_view text) {
  std::string json;
  bool is_in_string = false;
  while (!text.empty()) {
    const bool is_nan = !is_in_string && text.starts_with("NaN");
    const std::string_view token = text.substr(0, is_nan ? 3 : text.front() == '\\' ? 2 : 1);
    if (token == "\"") is_in_string = !is_in_string;
    json += is_nan ? "null" : token;
    text.remove_prefix(token.size());
  }
  return json;
}

/// Returns null if a key is missing.
const Json& find_member(const Json& object, std::initializer_list<std::string> keys) {
  static const Json kNull;
  const Json* member = &object;
  for (const std::string& key : keys) member = member->contains(key) ? &member->at(key) : &kNull;
  return *member;
}

double get_number_or_zero(const Json& value) { return value.is_null() ? 0 : value.get<double>(); }

/// The first player's videos. Projects older than version 1.6 list one video for each player.
std::vector<std::string> list_videos(const Json& observation) {
  const Json& type = observation.at("type");
  if (type != "MEDIA" && type != "VIDEO") return {};
  const Json& files = observation.at("file");
  if (files.is_array() && !files.empty()) return {files.front().get<std::string>()};
  std::vector<std::string> names;
  bool has_video = false;
  for (const Json& name : find_member(files, {"1"})) {
    names.push_back(name.get<std::string>());
    has_video |= find_member(observation, {"media_info", "hasVideo", names.back()}) != false;
  }
  if (!has_video) names.clear();
  return names;
}

/// Maps the times that BORIS recorded to positions in the playlist.
class ObservationClock {
 public:
  ObservationClock(const Json& observation, const std::vector<std::string>& videos,
                   const Playlist& playlist)
      : offset_seconds_(get_number_or_zero(find_member(observation, {"time offset"}))),
        start_times_(playlist.start_times()) {
    if (find_member(observation, {"media_creation_date_as_offset"}) != true) return;
    for (const std::string& video : videos)
      creation_times_.push_back(
          observation.at("media_info").at("media_creation_time").at(video).get<double>());
  }

  /// BORIS adds the offset, and optionally the creation time of the video that is playing.
  double to_playlist_time(double recorded_time) const {
    const double time = recorded_time - offset_seconds_;
    for (std::size_t index = 0; index < creation_times_.size(); ++index) {
      const double position = time - creation_times_[index];
      if (index + 1 == creation_times_.size() ||
          (position > start_times_[index] - kRoundingSeconds &&
           position <= start_times_[index + 1])) {
        return position;
      }
    }
    return time;
  }

  static constexpr double kRoundingSeconds = 0.001;

 private:
  double offset_seconds_;
  std::vector<double> start_times_;
  std::vector<double> creation_times_;
};

/// The rows of a state alternate between start and stop, for each subject and modifier.
std::vector<BorisObservation::Event> read_events(const Json& rows, const BorisEthogram& ethogram,
                                                 const ObservationClock& clock, ErrorList& errors) {
  std::vector<BorisObservation::Event> events;
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<double>> times_by_state;
  for (const Json& row : rows) {
    const double recorded_time = row.at(0).get<double>();
    const double time = clock.to_playlist_time(recorded_time);
    const auto subject = row.at(1).get<std::string>();
    const auto label = row.at(2).get<std::string>();
    const auto behavior = ethogram.find(label);
    if (trim_whitespace(label).empty() || behavior == ethogram.end()) {
      errors.add(0, "the behavior '{}' at {} s is not in the ethogram", label, recorded_time);
    } else if (!(time > -ObservationClock::kRoundingSeconds && time < 1e12)) {
      errors.add(0, "'{}' at {} s is outside the video once the time offset is subtracted", label,
                 recorded_time);
    } else if (behavior->second) {
      times_by_state[{label, subject, row.at(3).get<std::string>()}].push_back(std::max(time, 0.0));
    } else {
      events.push_back({label, subject, std::max(time, 0.0), std::max(time, 0.0)});
    }
  }
  for (auto& [state, times] : times_by_state) {
    const auto& [label, subject, modifier] = state;
    std::ranges::sort(times);
    if (times.size() % 2 != 0) {
      errors.add(0, "'{}' has a START with no STOP; pair its events in BORIS", label);
      continue;
    }
    for (std::size_t index = 0; index < times.size(); index += 2)
      events.push_back({label, subject, times[index], times[index + 1]});
  }
  return events;
}

Playlist build_playlist(const Json& observation, const std::vector<std::string>& names,
                        MediaFinder& finder, ErrorList& errors) {
  std::vector<Clip> videos;
  std::vector<double> durations;
  for (const std::string& name : names) {
    videos.push_back(finder.resolve_video({name}, 0));
    const Json& duration = find_member(observation, {"media_info", "length", name});
    if (duration.is_number() && duration > 0) durations.push_back(duration.get<double>());
  }
  return {std::move(videos), std::move(durations), errors};
}

std::vector<Annotation> read_observations(const fs::path& file, const Json& project,
                                          const DatasetReadContext& context) {
  BorisEthogram ethogram;
  for (const Json& behavior : project.at("behaviors_conf")) {
    ethogram[behavior.at("code").get<std::string>()] =
        fold_case(behavior.at("type").get<std::string>()).starts_with("state");
  }
  std::vector<Annotation> annotations;
  std::vector<std::string> skipped_ids;
  MediaFinder finder(file, context);
  for (const auto& [id, json] : project.at("observations").get_ref<const Json::object_t&>()) {
    if (json.at("events").empty()) continue;
    const std::vector<std::string> videos = list_videos(json);
    if (videos.empty() && (!context.is_analysis || json.at("type") == "IMAGES")) {
      skipped_ids.push_back(id);
      continue;
    }
    context.errors.set_current_file(fmt::format("{}, observation '{}'", file.string(), id));
    BorisObservation observation{file, id, {}, project.contains(kScanAuthor)};
    const Playlist playlist = videos.empty() ? observation.make_placeholder_playlist(context.errors)
                                             : build_playlist(json, videos, finder, context.errors);
    observation.events =
        read_events(json.at("events"), ethogram, {json, videos, playlist}, context.errors);
    observation.append_annotations(playlist, annotations);
  }
  warn_about_skipped_observations(skipped_ids, context.observer);
  return annotations;
}

}  // namespace

std::vector<Annotation> read_boris_project(const fs::path& file,
                                           const DatasetReadContext& context) {
  try {
    return read_observations(file, Json::parse(replace_nan_with_null(read_text(file))), context);
  } catch (const Json::exception& error) {
    throw_error(ErrorCode::kInvalidDataset, "{}: is not a valid BORIS project: {:.200}",
                file.string(), error.what());
  }
}

}  // namespace kinema
