#include "kinema/frame_array.h"

#include <algorithm>

#include "core/throw_error.h"
#include "video/image_sequence.h"

namespace kinema {
namespace {

void validate_frame_array(const FrameArray& array, const std::string& name) {
  if (array.frame_count < 1 || array.pixels == nullptr)
    throw_error(ErrorCode::kInvalidVideo, "{}: has no frames", name);
  if (std::min(array.width, array.height) < 1 ||
      std::max(array.width, array.height) > kMaxFrameDimension) {
    throw_error(ErrorCode::kInvalidVideo,
                "{}: its frames are {}x{}, but width and height must be from 1 to {}", name,
                array.width, array.height, kMaxFrameDimension);
  }
  if (array.channel_count != 1 && array.channel_count != 3) {
    throw_error(ErrorCode::kInvalidVideo, "{}: has {} channels, and must have 1 (grey) or 3 (RGB)",
                name, array.channel_count);
  }
  check_frame_size(name, array.width, array.height);
  check_frame_rate(array.frame_rate);
}

DecodedFrame copy_frame(const FrameArray& array, std::int64_t index) {
  auto frame = ffmpeg::allocate_frame(
      array.channel_count == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24, array.width, array.height);
  for (int y = 0; y < array.height; ++y)
    array.read_row(index, y, frame->data[0] + std::ptrdiff_t{y} * frame->linesize[0]);
  return {std::move(frame), {}};
}

}  // namespace

std::unique_ptr<FrameSource> open_frame_array(const VideoInput& video, ReadOptions options) {
  validate_frame_array(*video.frames, video.path);
  options.video.fps = video.frames->frame_rate;
  return make_sequence_source(
      video.path,
      {.image_count = video.frames->frame_count,
       .codec = "rawvideo",
       .decode_image = [array =
                            video.frames](std::int64_t index) { return copy_frame(*array, index); },
       .skips_damaged_images = false},
      options);
}

}  // namespace kinema
