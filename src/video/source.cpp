#include "video/source.h"

#include "core/throw_error.h"
#include "video/image_sequence.h"
#include "video/intensity_window.h"

namespace kinema {
namespace {

std::unique_ptr<FrameSource> open_stored_source(const VideoInput& video,
                                                const ReadOptions& options) {
  const std::filesystem::path& path = video.path;
  std::error_code ignored_error;
  if (video.frames) return open_frame_array(video, options);
  if (is_directory(path, ignored_error)) return open_image_directory(path, options);
  if (is_tiff(path)) return make_sequence_source(path, read_tiff_stack(path), options);
  if (is_norpix(path)) return make_sequence_source(path, read_norpix_sequence(path), options);
  return open_video_file(path, options);
}

}  // namespace

std::unique_ptr<FrameSource> open_source(const VideoInput& video, ReadOptions options) {
  options.video = options.video.apply_image_rate(video.image_rate);
  prepare_read_options(options);
  return apply_intensity_window(open_stored_source(video, options), [video, options](double time) {
    ReadOptions sample_options{.video = options.video, .read_first_frame = time};
    sample_options.video.allow_partial = true;
    prepare_read_options(sample_options);
    return open_stored_source(video, sample_options);
  });
}

void prepare_read_options(ReadOptions& options) {
  if (options.observer == nullptr) options.observer = &Observer::get_null_observer();
  if (options.video.fps) check_frame_rate(*options.video.fps);
  check_frame_rate(options.video.default_fps);
}

void check_frame_rate(double fps) {
  if (!(fps >= 0.001 && fps <= 100000))
    throw_error(ErrorCode::kInvalidArgument, "fps is {}; it must be from 0.001 to 100000", fps);
}

void report_partial_video(const std::filesystem::path& path, std::string_view description,
                          const ReadOptions& options) {
  if (!options.video.allow_partial) {
    throw Error(ErrorCode::kInvalidVideo, fmt::format("{}: {}", path.string(), description),
                "allow_partial");
  }
  options.observer->warn(fmt::format("{}: {}", path.string(), description));
}

void check_frames_decoded(const std::filesystem::path& path, std::int64_t decoded_count,
                          std::int64_t stored_count, const ReadOptions& options) {
  if (decoded_count == 0)
    throw_error(ErrorCode::kInvalidVideo, "{}: no frame can be decoded", path.string());
  if (2 * decoded_count >= stored_count) return;
  report_partial_video(
      path, fmt::format("only {} of its {} frames can be decoded", decoded_count, stored_count),
      options);
}

}  // namespace kinema
