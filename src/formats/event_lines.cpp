// JSON Lines and WebVTT.

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/line_file.h"
#include "formats/writers.h"

namespace kinema {
namespace {

class JsonLinesWriter final : public ScanWriter {
 public:
  explicit JsonLinesWriter(const std::filesystem::path& file) : file_(file), lines_(file, "") {}

  void begin_video(const ListedVideo& video) override {
    video_ = {make_relative_video_path(file_, video.path), video.subject};
  }

  void event(const Event& event) override {
    constexpr std::array kStatusNames = {"provisional", "final", "withdrawn"};
    nlohmann::ordered_json object = {
        {"start", to_integer_milliseconds(event.start) / 1000.0},
        {"end", to_integer_milliseconds(event.end) / 1000.0},
        {"label", event.label},
        {"score", std::round(event.score * 1e4) / 1e4},  // NaN is written as null.
        {"status", kStatusNames[static_cast<std::size_t>(event.status)]}};
    if (video_) {
      object["path"] = video_->path.string();
      object["subject"] = video_->subject;
    }
    lines_.write(object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  }

  void gap(const Gap& gap) override { event(make_gap_event(gap)); }
  void finish(const ScanResult& /*result*/) override { lines_.commit(); }

 private:
  std::filesystem::path file_;
  LineWriter lines_;
  std::optional<ListedVideo> video_;
};

std::string format_cue_time(double seconds) {
  const std::int64_t time_ms = std::max<std::int64_t>(to_integer_milliseconds(seconds), 0);
  return fmt::format("{:02}:{:02}:{:02}.{:03}", time_ms / 3'600'000, time_ms / 60'000 % 60,
                     time_ms / 1000 % 60, time_ms % 1000);
}

std::string escape_cue_text(std::string_view label) {
  std::string text;
  for (const char character : label) {
    switch (character) {
      case '&':
        text += "&amp;";
        break;
      case '<':
        text += "&lt;";
        break;
      case '>':
        text += "&gt;";
        break;
      default:
        text += character == '\n' || character == '\r' ? ' ' : character;
    }
  }
  return text;
}

/// Cues must be sorted by start time, but overlapping events arrive in order of end time, so all
/// cues are written in `finish`.
class WebVttWriter final : public ScanWriter {
 public:
  explicit WebVttWriter(const std::filesystem::path& file) : lines_(file, "WEBVTT\n") {}

  void event(const Event& event) override {
    if (event.status == Event::Status::kFinal) events_.push_back(event);
  }
  void gap(const Gap& gap) override { event(make_gap_event(gap)); }

  void finish(const ScanResult& /*result*/) override {
    std::ranges::stable_sort(events_, {}, &Event::start);
    for (const Event& event : events_) {
      lines_.write(fmt::format("\n{} --> {}\n{}\n", format_cue_time(event.start),
                               format_cue_time(event.end), escape_cue_text(event.label)));
    }
    lines_.commit();
  }

 private:
  LineWriter lines_;
  std::vector<Event> events_;
};

}  // namespace

std::unique_ptr<ScanWriter> open_json_lines(const std::filesystem::path& file) {
  return std::make_unique<JsonLinesWriter>(file);
}

std::unique_ptr<ScanWriter> open_web_vtt(const std::filesystem::path& file) {
  return std::make_unique<WebVttWriter>(file);
}

}  // namespace kinema
