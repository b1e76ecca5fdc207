// Writes a scan as a BORIS project, in version 7.0 of the format, with one observation.

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/line_file.h"
#include "formats/playlist.h"
#include "formats/scan_marks.h"
#include "formats/writers.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;
using OrderedJson = nlohmann::ordered_json;

/// A date is required, and is fixed so that the same scan gives the same bytes.
constexpr char kDate[] = "1970-01-01T00:00:00";

class BorisProjectWriter final : public ScanWriter {
 public:
  BorisProjectWriter(const fs::path& file, ScanMetadata metadata)
      : path_(file), lines_(file, ""), metadata_(std::move(metadata)) {}

  void event(const Event& event) override {
    if (event.status == Event::Status::kFinal)
      add_state(event.start, event.end, event.label, fmt::format("score {:.2f}", event.score));
  }

  void gap(const Gap& gap) override {
    add_state(gap.start, gap.end, std::string(kUnobservedLabel), "");
  }

  void finish(const ScanResult& result) override {
    std::ranges::stable_sort(transitions_, {}, &StateTransition::time_ms);
    const std::string name = metadata_.video.empty() ? "live" : metadata_.video.stem().string();
    OrderedJson project = {{"time_format", "hh:mm:ss"},
                           {"project_date", kDate},
                           {"project_name", name},
                           {"project_description", ""},
                           {"project_format_version", "7.0"},
                           {"behaviors_conf", make_ethogram()}};
    project["observations"][name] = make_observation(result.duration);
    for (const char* key : {"subjects_conf", "independent_variables", "coding_map", "converters"})
      project[key] = OrderedJson::object();
    for (const char* key : {"behavioral_categories", "behaviors_coding_map"})
      project[key] = OrderedJson::array();
    // BORIS reads the file in the locale's encoding, so it must be ASCII.
    const std::string text = project.dump(1, ' ', true, OrderedJson::error_handler_t::replace);
    lines_.write(kUneditedScanProjectPrefix + text.substr(1) + '\n');
    lines_.commit();
  }

 private:
  /// BORIS interprets the rows of a state as alternating starts and stops.
  struct StateTransition {
    std::int64_t time_ms;
    std::string code;
    std::string comment;
  };

  void add_state(double start, double end, const std::string& code, std::string comment) {
    transitions_.push_back({to_integer_milliseconds(start), code, std::move(comment)});
    transitions_.push_back({to_integer_milliseconds(end), code, ""});
  }

  /// Includes the reserved labels, with which the user marks reviewed and unknown time.
  OrderedJson make_ethogram() const {
    constexpr std::string_view kKeys = "abcdefghijklmnopqrstuvwxyz";
    std::vector<std::string> codes = metadata_.event_classes;
    codes.emplace_back(kAnnotatedRangeLabel);
    codes.emplace_back(kUnobservedLabel);
    for (const StateTransition& transition : transitions_) {
      if (std::ranges::find(codes, transition.code) == codes.end())
        codes.push_back(transition.code);
    }
    OrderedJson ethogram;
    for (std::size_t index = 0; index < codes.size(); ++index) {
      ethogram[std::to_string(index)] = {{"type", "State event"},
                                         {"key", kKeys.substr(std::min(index, kKeys.size()), 1)},
                                         {"code", codes[index]},
                                         {"description", ""},
                                         {"color", ""},
                                         {"category", ""},
                                         {"modifiers", OrderedJson::object()},
                                         {"excluded", ""},
                                         {"coding map", ""}};
    }
    return ethogram;
  }

  OrderedJson make_observation(double duration) const {
    OrderedJson observation = {{"type", metadata_.video.empty() ? "LIVE" : "MEDIA"},
                               {"file", OrderedJson::object()},
                               {"date", kDate},
                               {"description", ""},
                               {"time offset", 0.0},
                               {"observation time interval", {0, 0}},
                               {"independent_variables", OrderedJson::object()},
                               {"visualize_spectrogram", false},
                               {"visualize_waveform", false},
                               {"close_behaviors_between_videos", false},
                               {"events", OrderedJson::array()}};
    for (const auto& [time_ms, code, comment] : transitions_)
      observation["events"].push_back({static_cast<double>(time_ms) / 1000, "", code, "", comment});
    if (metadata_.video.empty()) return observation;

    constexpr int kPlayerCount = 8;
    for (int player = 1; player <= kPlayerCount; ++player)
      observation["file"][std::to_string(player)] = OrderedJson::array();
    const std::string video = make_relative_video_path(path_, metadata_.video).string();
    observation["file"]["1"].push_back(video);
    const MediaHeader header = read_media_header(metadata_.video);
    OrderedJson& media_info = observation["media_info"];
    media_info["length"][video] = header.duration > 0 ? header.duration : duration;
    media_info["fps"][video] = header.frame_rate;
    media_info["hasVideo"][video] = true;
    media_info["hasAudio"][video] = false;
    media_info["offset"]["1"] = 0.0;
    return observation;
  }

  fs::path path_;
  LineWriter lines_;
  ScanMetadata metadata_;
  std::vector<StateTransition> transitions_;
};

}  // namespace

std::unique_ptr<ScanWriter> open_boris_project(const fs::path& file, const ScanMetadata& metadata) {
  return std::make_unique<BorisProjectWriter>(file, metadata);
}

}  // namespace kinema
