#include <algorithm>
#include <cmath>

#include "api/stage_inputs.h"
#include "core/threads.h"
#include "core/throw_error.h"
#include "jobs/clip_intervals.h"
#include "recipe/stages.h"
#include "video/reader.h"

namespace kinema {

DecodedVideo read_frames(const Clip& clip, int area, double rate, const RunOptions& options) {
  if (options.video.roi)
    throw_error(ErrorCode::kInvalidArgument,
                "reading frames does not support a region of interest");
  const WorkingFormat format(
      parse_stage_settings("frames", {fmt::format("area={}", area), fmt::format("rate={}", rate)}));
  const auto [start, end, clamp] = clip.interval.value_or(ClipInterval{0, INFINITY, true});
  if (rate == 0) rate = VideoReader(clip.to_video_input(), {options.video}).get_source_rate();
  VideoReader reader(clip.to_video_input(), {options.video, rate, resolve_thread_count(options),
                                             options.observer, false, start});
  const Size size = format.area > 0 ? compute_working_size(reader.get_display_size(), format.area)
                                    : reader.get_display_size();

  const FrameShape shape{size.height, size.width};
  Volume frames{{0, shape.count_floats()}, shape};
  Volume frame_buffer{{1, shape.count_floats()}, shape};
  const double seconds = std::min(end, reader.get_expected_duration()) - start;
  options.observer->begin("Reading", seconds > 0 ? static_cast<std::size_t>(seconds * rate) : 0);
  constexpr double kTimeTolerance = 1e-6;
  for (auto frame = reader.read_frame(); frame && frame->time + kTimeTolerance < end;
       frame = reader.read_frame()) {
    const bool is_in_interval = frame->time + kTimeTolerance >= start;
    options.observer->advance(is_in_interval ? frame->resampled_frame_count : 0, 1);
    if (!is_in_interval) continue;
    store_plane(render_region(frame->luma_frame, {}, size), frame_buffer, 0);
    // Limited-range video can have values below the black level.
    for (float& level : frame_buffer.values.values()) level = std::clamp(level, 0.0F, 1.0F);
    for (int repeat = 0; repeat < frame->resampled_frame_count; ++repeat)
      frames.values.append_rows(frame_buffer.values);
  }
  if (const std::optional<Error> error = validate_interval(clip, reader.get_elapsed_seconds()))
    throw Error(*error);
  if (frames.values.rows() == 0)
    throw_error(ErrorCode::kInvalidVideo, "{}: contains no frames", clip.describe());
  return {std::move(frames), rate};
}

}  // namespace kinema
