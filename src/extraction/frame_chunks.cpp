#include "extraction/frame_chunks.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/throw_error.h"
#include "motion/pyramid.h"
#include "video/frame_rate_resampler.h"

namespace kinema {
namespace {

/// Long enough to amortise the frame shared by two chunks, and short enough for the CPU cache and
/// for low live latency. Always a multiple of the step length.
int compute_chunk_length(const Recipe::Stages& recipe) {
  constexpr double kChunkSeconds = 0.5;
  constexpr int kMaxChunkLength = 12;
  const double rate = recipe.format.rate;
  const int resampled_frame_count =
      rate > 0 ? std::min(static_cast<int>(kChunkSeconds * rate), kMaxChunkLength)
               : kMaxChunkLength;
  return std::max(resampled_frame_count / recipe.features.resampled_frames_per_step, 1) *
         recipe.features.resampled_frames_per_step;
}

/// The frame interval of a time-lapse video is not a pause, if the recipe suits it.
double compute_max_pause_seconds(const Recipe::Stages& recipe, double stated_rate) {
  const double rate = recipe.format.rate > 0 ? recipe.format.rate : stated_rate;
  return std::max(FrameRateResampler::kMaxHoldSeconds, rate > 0 ? 3 / rate : 0);
}

/// On Weizmann, the default recipe labels 19 of 20 clips at 4 frames per second, 14 at 3 and 9
/// at 2. A recipe with a much lower or higher rate is for slower or faster motion.
double compute_min_frame_rate(const Recipe::Stages& recipe) {
  return std::clamp(3.5, recipe.format.rate / 8, recipe.format.rate / 3.5);
}

}  // namespace

std::optional<Roi> resolve_roi(const VideoOptions& options, Size frame_size,
                               const std::string& name) {
  if (!options.roi) return std::nullopt;
  const Roi roi = *options.scale_roi(frame_size.width, frame_size.height, name);
  constexpr int kMinSide = 16;
  if (roi.left < 0 || roi.top < 0 || std::min(roi.width, roi.height) < kMinSide ||
      roi.width > frame_size.width - roi.left || roi.height > frame_size.height - roi.top) {
    throw_error(
        ErrorCode::kInvalidArgument,
        "{}: the region {},{},{},{} must lie within the {}x{} frame, and be at least {} pixels per "
        "side",
        name, roi.left, roi.top, roi.width, roi.height, frame_size.width, frame_size.height,
        kMinSide);
  }
  return roi;
}

Region convert_roi_to_region(Roi roi, Size frame_size) {
  const double width = frame_size.width;
  const double height = frame_size.height;
  return {roi.left / width, roi.top / height, roi.width / width, roi.height / height};
}

FrameChunk DecodedChunk::render() const {
  FrameChunk chunk{{}, resampled_frame_offset, resampled_frame_count, view, tone_curve.gain};
  for (const Frame& frame : frames) {
    chunk.frames.push_back(
        {kinema::render_region(frame.luma_frame, region.map_subregion(view), working_size),
         frame.time, frame.index, frame.resampled_frame_count});
    tone_curve.apply(chunk.frames.back().image);
  }
  return chunk;
}

std::vector<std::int8_t> DecodedChunk::compute_change_map() const {
  constexpr Size kGridSize{24, 20};
  const Image first = render_region(frames.front().luma_frame, region, kGridSize);
  const Image last = render_region(frames.back().luma_frame, region, kGridSize);
  std::vector<std::int8_t> changes;
  for (int y = 0; y < kGridSize.height; ++y) {
    for (int x = 0; x < kGridSize.width; ++x) {
      const float change = 255 * (last.row(y)[x] - first.row(y)[x]);
      changes.push_back(static_cast<std::int8_t>(std::lround(std::clamp(change, -127.0F, 127.0F))));
    }
  }
  return changes;
}

FrameChunker::FrameChunker(std::string name, const Recipe::Stages& recipe,
                           const VideoOptions& options, double stated_rate)
    : name_(std::move(name)),
      recipe_(recipe),
      options_(options),
      stated_rate_(stated_rate),
      max_pause_seconds_(compute_max_pause_seconds(recipe, stated_rate)),
      chunk_length_(compute_chunk_length(recipe)),
      zoom_(recipe.format.zoom, recipe.format.zoom_fill) {}

void FrameChunker::choose_region(Size displayed_size) {
  if (const std::optional<Roi> roi = resolve_roi(options_, displayed_size, name_)) {
    pending_chunk_.region = convert_roi_to_region(*roi, displayed_size);
    displayed_size = {roi->width, roi->height};
  }
  if (recipe_.format.area == 0 && displayed_size.area() > WorkingFormat::kMaxArea) {
    throw_error(ErrorCode::kLimitExceeded,
                "{}: {}x{} is too large to analyse at its own size; set video.area", name_,
                displayed_size.width, displayed_size.height);
  }
  const Size size = recipe_.format.area > 0
                        ? compute_working_size(displayed_size, recipe_.format.area)
                        : compute_level_size(displayed_size, 1, 0);
  const int min_side = std::max(recipe_.features.get_min_side_pixels(), 16);
  pending_chunk_.working_size = {std::max(size.width, min_side), std::max(size.height, min_side)};
}

void FrameChunker::push(Frame frame) {
  std::vector<Frame>& frames = pending_chunk_.frames;
  if (!frames.empty()) measure_frame_rate(frames.back(), frame);
  if (!frames.empty() && frame.time - frames.back().time > max_pause_seconds_) {
    trim_frame_before_pause();
    end_run();
  }
  emit_full_chunks();
  if (frames.empty()) {
    start_run(frame);
  } else {
    pending_resampled_count_ += frame.resampled_frame_count;
  }
  FrameRun& run = pending_chunk_.run;
  const auto interval_count = std::max<std::int64_t>(frame.index - run_first_index_, 1);
  run.end = frame.time + (frame.time - run.start) / static_cast<double>(interval_count);
  // The resampler holds a frame for half of the pause after it. Only the next frame tells whether
  // that pause ends the run.
  const bool may_precede_pause =
      frame.resampled_frame_count >=
      std::max(std::floor(max_pause_seconds_ / 2 * recipe_.format.rate), 2.0);
  frames.push_back(std::move(frame));
  if (!may_precede_pause) emit_full_chunks();
}

void FrameChunker::measure_frame_rate(const Frame& previous, const Frame& frame) {
  max_frame_rate_ = std::max(max_frame_rate_, static_cast<double>(frame.index - previous.index) /
                                                  (frame.time - previous.time));
  // Video with a variable rate may start sparsely, so a header with a sufficient rate defers the
  // check to the end.
  constexpr double kProbeSeconds = 15;
  if (stated_rate_ >= compute_min_frame_rate(recipe_) ||
      previous.time - *first_time_ < kProbeSeconds)
    return;
  if (const auto message = validate_frame_rate()) throw Error(ErrorCode::kInvalidVideo, *message);
}

std::optional<std::string> FrameChunker::validate_frame_rate() const {
  const double min_rate = compute_min_frame_rate(recipe_);
  if (max_frame_rate_ == 0 || max_frame_rate_ >= min_rate) return std::nullopt;
  return fmt::format(
      "{}: the frame rate is {:.3g} frames per second, but this recipe analyses {:.3g} and needs "
      "at "
      "least {:.3g}; for such video, train with video.rate={:.3g}",
      name_, max_frame_rate_, recipe_.format.rate, min_rate, max_frame_rate_);
}

void FrameChunker::start_run(const Frame& first_frame) {
  choose_region(first_frame.luma_frame.get_display_size());
  pending_chunk_.first_frame_time = first_frame.time;
  if (!first_time_) {
    first_time_ = first_frame.time;
    return;
  }
  pending_chunk_.run = {first_frame.time, first_frame.time, pending_chunk_.run.end};
  run_first_index_ = first_frame.index;
  run_resampled_count_ = 0;
  exposure_ = {};
  zoom_ = AutoZoom(recipe_.format.zoom, recipe_.format.zoom_fill);
  preview_frames_.clear();
}

void FrameChunker::trim_frame_before_pause() {
  std::vector<Frame>& frames = pending_chunk_.frames;
  if (frames.size() < 2) return;
  const double seconds = frames.back().time - frames[frames.size() - 2].time;
  int& count = frames.back().resampled_frame_count;
  const int trimmed_count =
      std::clamp(static_cast<int>(std::lround(seconds * recipe_.format.rate)), 1, count);
  pending_resampled_count_ -= std::exchange(count, trimmed_count) - trimmed_count;
}

void FrameChunker::end_run(std::optional<double> end_time) {
  if (pending_chunk_.frames.empty()) return;
  emit_full_chunks();
  if (end_time) pending_chunk_.run.end = *end_time;
  emit_chunk();
  complete_chunks_.back().run.is_complete = true;
  pending_chunk_.frames.clear();
}

std::optional<DecodedChunk> FrameChunker::pop_chunk() {
  if (complete_chunks_.empty()) return std::nullopt;
  DecodedChunk chunk = std::move(complete_chunks_.front());
  complete_chunks_.pop_front();
  return chunk;
}

void FrameChunker::emit_full_chunks() {
  while (pending_resampled_count_ >= chunk_length_) emit_chunk();
}

void FrameChunker::emit_chunk() {
  DecodedChunk& chunk = complete_chunks_.emplace_back(pending_chunk_);
  chunk.resampled_frame_count = std::min(pending_resampled_count_, chunk_length_);
  if ((recipe_.format.zoom > 1 || recipe_.format.auto_exposure) && chunk.resampled_frame_count > 0)
    update_virtual_camera(chunk);
  run_resampled_count_ += chunk.resampled_frame_count;
  max_run_resampled_count_ = std::max(max_run_resampled_count_, run_resampled_count_);
  pending_resampled_count_ -= chunk.resampled_frame_count;
  pending_chunk_.run.gap_start = chunk.run.start;
  // The next chunk starts at the last frame, or at the previous one if resampled frames are
  // pending.
  pending_chunk_.frames.erase(pending_chunk_.frames.begin(),
                              pending_chunk_.frames.end() - (pending_resampled_count_ > 0 ? 2 : 1));
  pending_chunk_.resampled_frame_offset =
      pending_resampled_count_ > 0
          ? pending_chunk_.frames.back().resampled_frame_count - pending_resampled_count_
          : 0;
}

/// Uses the chunk's first, middle and last frames. The first is the last of the previous chunk.
void FrameChunker::update_virtual_camera(DecodedChunk& chunk) {
  const auto add_preview_frame = [&](const Frame& frame) {
    preview_frames_.push_back(render_region(frame.luma_frame, chunk.region, chunk.working_size));
  };
  if (preview_frames_.empty()) add_preview_frame(chunk.frames.front());
  preview_frames_.erase(preview_frames_.begin(), preview_frames_.end() - 1);
  add_preview_frame(chunk.frames[chunk.frames.size() / 2]);
  add_preview_frame(chunk.frames.back());
  const double seconds = chunk.frames.back().time - chunk.frames.front().time;
  if (recipe_.format.auto_exposure)
    chunk.tone_curve = exposure_.update_curve(preview_frames_, seconds);
  if (recipe_.format.zoom > 1)
    chunk.view = zoom_.update_view(preview_frames_, seconds, chunk.tone_curve.gain);
}

std::optional<std::string> FrameChunker::validate_frames() const {
  if (auto message = validate_frame_rate()) return message;
  const int min_resampled_count =
      recipe_.features.get_min_step_count() * recipe_.features.resampled_frames_per_step;
  if (max_run_resampled_count_ >= min_resampled_count) return std::nullopt;
  const double rate = recipe_.format.rate;
  return fmt::format(
      "{}: too short: the duration is {:.2f} s, and this recipe needs at least {}", name_,
      pending_chunk_.run.end - std::max(first_time_.value_or(0), pending_chunk_.run.start),
      rate > 0 ? fmt::format("{:.2f} s", (min_resampled_count + 1) / rate)
               : fmt::format("{} frames", min_resampled_count + 1));
}

FrameChunkReader::FrameChunkReader(const VideoInput& video, const Recipe::Stages& recipe,
                                   const RunOptions& options, int decoder_threads, FrameRange range,
                                   TimeInterval interval)
    : video_(video),
      recipe_(recipe),
      video_options_(options.video),
      reader_(video, {options.video, recipe.format.rate, decoder_threads, options.observer,
                      recipe.format.rough_decoding, interval.start}),
      chunker_(video.path.string(), recipe, options.video, reader_.get_source_rate()),
      range_(range),
      interval_(interval) {}

FrameChunkReader FrameChunkReader::reopen() const {
  RunOptions silent_options;
  silent_options.video = video_options_;
  return {video_, recipe_, silent_options, 1, range_, interval_};
}

std::optional<DecodedChunk> FrameChunkReader::read_chunk() {
  for (;;) {
    std::optional<DecodedChunk> chunk = chunker_.pop_chunk();
    if (chunk || ended_) return chunk;
    std::optional<Frame> frame = reader_.read_frame();
    if (!frame || frame->index > range_.last || frame->time > interval_.end) {
      finish(/*is_end_of_video=*/!frame);
    } else if (frame->index >= range_.first && frame->time >= interval_.start) {
      chunker_.push(std::move(*frame));
    }
  }
}

void FrameChunkReader::finish(bool is_end_of_video) {
  ended_ = true;
  if (!chunker_.has_received_frames())
    throw_error(ErrorCode::kInvalidArgument, "{}: the video has no frame in the requested range",
                video_.path.string());
  chunker_.end_run(is_end_of_video ? std::optional(reader_.get_elapsed_seconds()) : std::nullopt);
  if (const auto message = chunker_.validate_frames())
    throw Error(ErrorCode::kInvalidVideo, *message);
}

}  // namespace kinema
