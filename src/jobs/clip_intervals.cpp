#include "jobs/clip_intervals.h"

#include "core/throw_error.h"

namespace kinema {

TimeInterval compute_clip_interval(const Clip& clip, const Recipe::Stages& recipe) {
  if (!clip.interval) return {};
  const auto [start, end, clamp] = *clip.interval;
  if (!(start >= 0 && start < end)) {
    throw_error(ErrorCode::kInvalidDataset,
                "{}: it must start at 0 or later, and end after it starts", clip.describe());
  }
  const double tube_seconds =
      (recipe.features.get_history_step_count() + 1) * recipe.get_step_seconds();
  const double padding_seconds = std::max(0.0, tube_seconds - (end - start)) / 2;
  return {start - padding_seconds, end + padding_seconds};
}

bool is_beyond_duration(ClipInterval interval, double duration) {
  // An end that was rounded up to the next second means the end of the video.
  constexpr double kEndToleranceSeconds = 1;
  return interval.start >= duration ||
         (!interval.clamp && interval.end > duration + kEndToleranceSeconds);
}

std::optional<Error> validate_interval(const Clip& clip, double duration) {
  if (!clip.interval || !is_beyond_duration(*clip.interval, duration)) return std::nullopt;
  return Error(ErrorCode::kInvalidDataset,
               fmt::format("{}: runs past the end of the video, which lasts {:.2f} s; start and "
                           "end are in seconds, not frame indices or milliseconds",
                           clip.describe(), duration));
}

}  // namespace kinema
