#include "formats/playlist.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "video/container.h"

namespace kinema {
namespace {

/// Programs differ by a few frames on a video's duration.
constexpr double kDurationToleranceSeconds = 1;

/// A duration that BORIS misread, or that of another video, means that the times are wrong.
void check_stated_duration(const Clip& video, double stated_duration, ErrorList& errors) {
  const MediaHeader header = read_media_header(video.path);
  const auto is_close = [&](double duration) {
    constexpr double kRelativeTolerance = 0.01;
    return std::abs(duration - stated_duration) <=
           std::max(kDurationToleranceSeconds, kRelativeTolerance * duration);
  };
  if (stated_duration <= 0 || header.duration <= 0 || !header.is_declared ||
      is_close(header.duration) || is_close(header.stream_duration)) {
    return;
  }
  errors.add(video.source_line,
             "BORIS recorded a duration of {:g} s for {}, which lasts {:g} s, so the times do not "
             "fit this video; if they do, correct the recorded duration",
             stated_duration, video.name, header.duration);
}

/// BORIS writes times with millisecond precision; this removes floating-point error from
/// differences.
double round_to_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

}  // namespace

MediaHeader read_media_header(const std::filesystem::path& video) {
  try {
    const Container container(video);
    // BORIS parses FFmpeg's log, which has two decimals.
    const double duration = std::round(container.get_container_duration() * 100) / 100;
    const double stream_duration = container.get_expected_duration();
    return {duration > 0 ? duration : stream_duration, stream_duration, container.get_frame_rate(),
            container.has_declared_duration()};
  } catch (const Error&) {
    return {};  // The error is reported later, when the video is decoded.
  }
}

Playlist::Playlist(std::vector<Clip> videos, std::vector<double> durations, ErrorList& errors)
    : videos_(std::move(videos)), start_times_{0} {
  assert(!videos_.empty());
  const bool has_durations = durations.size() == videos_.size();
  for (std::size_t index = 0; has_durations && index < videos_.size(); ++index)
    check_stated_duration(videos_[index], durations[index], errors);
  for (std::size_t index = 0; index + 1 < videos_.size(); ++index) {
    const double duration =
        has_durations ? durations[index] : read_media_header(videos_[index].path).duration;
    if (duration <= 0) {
      errors.add(videos_[index].source_line,
                 "the duration of {} cannot be read, and the times in later videos depend on it",
                 videos_[index].name);
    }
    start_times_.push_back(round_to_milliseconds(start_times_.back() + duration));
  }
}

void Playlist::check_no_unlisted_predecessor(double total_seconds, double first_event_seconds,
                                             const DatasetReadContext& context) const {
  const Clip& last_video = videos_.back();
  const double duration = read_media_header(last_video.path).duration;
  const double unlisted_seconds = total_seconds - start_times_.back() - duration;
  if (duration <= 0 || unlisted_seconds < kDurationToleranceSeconds) return;
  const std::string problem =
      fmt::format("the observation of {} has {:.1f} s of video that it does not name",
                  last_video.name, unlisted_seconds);
  if (first_event_seconds < start_times_.back() + unlisted_seconds) {
    context.observer.warn(problem + ", which is assumed to be last");
  } else {
    context.errors.add(last_video.source_line,
                       "{}, so its times cannot be resolved; export it as tabular events, or from "
                       "BORIS 8 or later",
                       problem);
  }
}

std::vector<Clip> Playlist::split_interval(double start, double end) const {
  std::vector<Clip> clips;
  std::size_t index = std::ranges::upper_bound(start_times_, start) - start_times_.begin() - 1;
  do {
    const bool reaches_next_video =
        index + 1 < start_times_.size() && end >= start_times_[index + 1];
    clips.push_back(videos_[index]);
    clips.back().interval = {
        round_to_milliseconds(std::max(start - start_times_[index], 0.0)),
        round_to_milliseconds((reaches_next_video ? start_times_[index + 1] : end) -
                              start_times_[index]),
        reaches_next_video};
  } while (++index < start_times_.size() && start_times_[index] < end);
  return clips;
}

}  // namespace kinema
