#include "report/thumbnail_strip.h"

#include "core/testing.h"
#include "video/writer.h"

namespace kinema::report {
namespace {

/// Writes 10 s of video whose left half is black and whose right half brightens by 25 levels per
/// second.
std::filesystem::path write_brightness_ramp_video(const std::filesystem::path& file, Size size) {
  VideoWriter writer(file, size, 10, PixelFormat::kGrey);
  std::vector<std::uint8_t> pixels(size.area());
  for (int frame_index = 0; frame_index < 100; ++frame_index) {
    for (int y = 0; y < size.height; ++y)
      std::fill_n(&pixels[y * size.width + size.width / 2], size.width / 2, 2.5 * frame_index);
    writer.write({pixels.data(), size, size.width});
  }
  writer.finish();
  return file;
}

TEST(ThumbnailStrip, ReadsMiddleOfVideoOrInterval) {
  const TemporaryDirectory directory;
  const auto video = write_brightness_ramp_video(directory / "ramp.mp4", {480, 360});
  const auto estimate_frame_time = [](const ThumbnailStrip& thumbnail, int frame_index) {
    return thumbnail.image.view().row(frame_index * thumbnail.frame_size.height +
                                      8)[3 * thumbnail.frame_size.width - 9] /
           25.0;
  };
  const ThumbnailStrip video_thumbnail = read_thumbnail_strip(video, {}, {});
  EXPECT_EQ(video_thumbnail.frame_size, (Size{234, 176}));
  EXPECT_EQ(video_thumbnail.count_frames(), ThumbnailStrip::kMaxFrameCount);
  EXPECT_NEAR(estimate_frame_time(video_thumbnail, 0), 4, 0.2);
  EXPECT_NEAR(estimate_frame_time(video_thumbnail, 19), 5.9, 0.2);

  const ThumbnailStrip interval_thumbnail = read_thumbnail_strip(video, ClipInterval{8, 9}, {});
  EXPECT_NEAR(interval_thumbnail.count_frames(), 10, 1);
  EXPECT_NEAR(estimate_frame_time(interval_thumbnail, 0), 8, 0.2);
  EXPECT_THAT(
      [&] {
        read_thumbnail_strip(video, ClipInterval{20, 21}, {});
      },
      throws_error_with("ramp.mp4", "no frame"));
}

TEST(ThumbnailStrip, CropsToRegionOfInterest) {
  const TemporaryDirectory directory;
  const ThumbnailStrip thumbnail =
      read_thumbnail_strip(write_brightness_ramp_video(directory / "ramp.mp4", {96, 64}), {},
                           {.roi = Roi{4, 10, 32, 48}});
  EXPECT_EQ(thumbnail.frame_size, (Size{32, 48}));
  EXPECT_LT(std::ranges::max(thumbnail.image.pixels), 10);
}

}  // namespace
}  // namespace kinema::report
