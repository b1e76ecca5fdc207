#include "video/gif_frames.h"

#include <algorithm>
#include <cstring>

#include "core/throw_error.h"
#include "video/writer.h"

namespace kinema {

GifFrameBuffer::GifFrameBuffer(File spool_file, Size size)
    : spool_file_(std::move(spool_file)), size_(size), displayed_pixels_(size.area()) {}

void GifFrameBuffer::add_frame(const AVFrame& rgb) {
  if (frame_count_ == kMaxGifFrameCount) {
    throw_error(ErrorCode::kLimitExceeded, "{}: a GIF may have at most {} frames",
                spool_file_.name(), kMaxGifFrameCount);
  }
  const int noise_threshold = compute_colour_distance({0, 0, 0}, {6, 6, 6});
  Rgb* displayed_pixel = displayed_pixels_.data();
  for (int y = 0; y < size_.height; ++y) {
    const std::uint8_t* source_pixel = rgb.data[0] + y * rgb.linesize[0];
    for (int x = 0; x < size_.width; ++x, source_pixel += 3, ++displayed_pixel) {
      const Rgb colour = {source_pixel[0], source_pixel[1], source_pixel[2]};
      if (frame_count_ == 0 || compute_colour_distance(colour, *displayed_pixel) > noise_threshold)
        *displayed_pixel = colour;
      histogram_.add(*displayed_pixel);
    }
  }
  spool_file_.write(std::as_bytes(std::span(displayed_pixels_)));
  ++frame_count_;
}

void GifFrameBuffer::write_frames(Muxer& muxer) {
  // The last entry is left transparent: the encoder marks unchanged pixels with it.
  Palette palette(histogram_, AVPALETTE_COUNT - 1);
  std::array<std::uint32_t, AVPALETTE_COUNT> entries{};
  std::fill(entries.begin(), entries.end() - 1, 0xFF000000);
  std::ranges::transform(palette.colours(), entries.begin(), [](Rgb colour) {
    return 0xFF000000 | colour[0] << 16 | colour[1] << 8 | colour[2];
  });

  spool_file_.seek(0);
  for (int index = 0; index < frame_count_; ++index) {
    spool_file_.read(std::as_writable_bytes(std::span(displayed_pixels_)));
    const auto frame = muxer.allocate_frame();
    std::memcpy(frame->data[1], entries.data(), sizeof entries);
    for (int y = 0; y < size_.height; ++y) {
      std::ranges::transform(std::span(displayed_pixels_).subspan(y * size_.width, size_.width),
                             frame->data[0] + y * frame->linesize[0],
                             [&](Rgb colour) { return palette.find_nearest_index(colour); });
    }
    muxer.write(*frame);
  }
}

}  // namespace kinema
