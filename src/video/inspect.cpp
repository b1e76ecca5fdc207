#include <algorithm>

#include "kinema/video.h"
#include "video/source.h"

namespace kinema {

VideoInfo inspect_video(const std::filesystem::path& path, const VideoOptions& options,
                        Observer& observer) {
  const auto source = open_source(path, {.video = options, .observer = &observer});
  const FrameSource::Header header = source->get_header();
  const DecodedFrame first_frame = source->read_frame();
  const Size size = first_frame.get_display_size();

  observer.begin("Decoding", 1);
  std::int64_t frame_count = 1;
  double reported_fraction = 0;
  for (; source->read_frame(); ++frame_count) {
    const double fraction =
        header.duration > 0 ? std::min(source->get_elapsed_seconds() / header.duration, 1.) : 0;
    observer.advance(fraction - reported_fraction, 1);
    reported_fraction = fraction;
  }
  observer.advance(1 - reported_fraction, 1);
  return {.width = size.width,
          .height = size.height,
          .frame_count = frame_count,
          .duration = source->get_elapsed_seconds(),
          .frame_rate =
              static_cast<double>(frame_count) / (source->get_elapsed_seconds() - first_frame.time),
          .codec = header.codec};
}

}  // namespace kinema
