#include "report/thumbnail_strip.h"

#include <algorithm>
#include <cmath>

#include "core/throw_error.h"

namespace kinema::report {
namespace {

constexpr Size kMaxThumbnailSize{256, 176};
/// The height of a JPEG block. Frames that shared a block would bleed into each other.
constexpr int kJpegBlockRows = 16;

/// The downscaled frame size, and the crop rectangle within it.
struct ThumbnailGeometry {
  Size scaled_size;
  Roi crop;
};

int round_down_to_even(int pixels) { return std::max(pixels / 2 * 2, 2); }

ThumbnailGeometry compute_thumbnail_geometry(Size display_size,
                                             const std::optional<Roi>& requested_roi) {
  const Roi roi = requested_roi.value_or(Roi{0, 0, display_size.width, display_size.height});
  const int max_height = kMaxThumbnailSize.width * roi.height / roi.width;
  int height = round_down_to_even(std::min({roi.height, kMaxThumbnailSize.height, max_height}));
  if (height > kJpegBlockRows) height -= height % kJpegBlockRows;
  const auto scale_length = [&](int pixels) {
    return static_cast<int>(std::lround(1.0 * pixels * height / roi.height));
  };
  const Roi crop{scale_length(roi.left), scale_length(roi.top),
                 round_down_to_even(scale_length(roi.width)), height};
  return {{std::max(scale_length(display_size.width), crop.left + crop.width),
           std::max(scale_length(display_size.height), crop.top + crop.height)},
          crop};
}

void append_thumbnail_frame(ThumbnailStrip& thumbnail, const RgbImage& image, const Roi& crop) {
  for (int y = 0; y < crop.height; ++y) {
    const std::uint8_t* row = image.view().row(crop.top + y) + 3 * crop.left;
    thumbnail.image.pixels.insert(thumbnail.image.pixels.end(), row, row + 3 * crop.width);
  }
  thumbnail.image.size.height += crop.height;
}

double compute_thumbnail_start(const std::filesystem::path& video, const ClipInterval& interval,
                               const VideoOptions& options) {
  const double duration = VideoReader(video, {options}).get_expected_duration();
  const double end = duration > 0 ? std::min(interval.end, duration) : interval.end;
  const double excess_seconds =
      end - interval.start - ThumbnailStrip::kMaxFrameCount / ThumbnailStrip::kFrameRate;
  return interval.start +
         (std::isfinite(excess_seconds) && excess_seconds > 0 ? excess_seconds / 2 : 0);
}

}  // namespace

ThumbnailStrip read_thumbnail_strip(const std::filesystem::path& video,
                                    const std::optional<ClipInterval>& interval,
                                    const VideoOptions& options) {
  const ClipInterval source_interval = interval.value_or(ClipInterval{0, INFINITY});
  const double start = compute_thumbnail_start(video, source_interval, options);
  ColourReader reader(video, {.video = options,
                              .start = start,
                              .end = source_interval.end,
                              .rate = ThumbnailStrip::kFrameRate});
  const auto [scaled_size, crop] = compute_thumbnail_geometry(
      reader.get_display_size(),
      options.scale_roi(reader.get_display_size().width, reader.get_display_size().height,
                        video.string()));

  ThumbnailStrip thumbnail{{crop.width, crop.height}, {{crop.width, 0}, {}}};
  while (thumbnail.count_frames() < ThumbnailStrip::kMaxFrameCount) {
    const std::optional<ColourFrame> next_frame = reader.read_frame(scaled_size);
    if (!next_frame) break;
    const int repeat_count = std::min(next_frame->resampled_frame_count,
                                      ThumbnailStrip::kMaxFrameCount - thumbnail.count_frames());
    for (int repeat_index = 0; repeat_index < repeat_count; ++repeat_index)
      append_thumbnail_frame(thumbnail, next_frame->image, crop);
  }
  if (thumbnail.count_frames() == 0)
    throw_error(ErrorCode::kInvalidVideo, "{}: has no frame at {:.1f} s", video.string(), start);
  return thumbnail;
}

}  // namespace kinema::report
