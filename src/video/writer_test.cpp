#include "video/writer.h"

#include "core/random.h"
#include "store/testing.h"
#include "video/testing.h"

namespace kinema {
namespace {

using Writer = VideoTest;

/// Writes 11 uniform frames, from black to nearly white.
void write_fade(VideoWriter& writer, int channel_count) {
  for (int frame_index = 0; frame_index <= 10; ++frame_index) {
    const std::vector<std::uint8_t> pixels(64 * 48 * channel_count, 25 * frame_index);
    writer.write({pixels.data(), {64, 48}, 64 * channel_count});
  }
}

std::filesystem::path write_gif(const std::filesystem::path& path,
                                std::span<const ByteImageView> frames, double rate) {
  VideoWriter writer(path, frames.front().size, rate, PixelFormat::kRgb);
  for (const ByteImageView frame : frames) writer.write(frame);
  writer.finish();
  return path;
}

TEST_F(Writer, RoundTripsFramesInEachFormat) {
  for (const char* name : {"a%d:b.mp4", "fade.MKV", "fade.avi", "fade.webm", "fade.gif"}) {
    for (const PixelFormat format : {PixelFormat::kGrey, PixelFormat::kRgb}) {
      VideoWriter writer(directory / name, {64, 48}, 12.5, format);
      write_fade(writer, format == PixelFormat::kRgb ? 3 : 1);
      writer.finish();

      const auto frames = read_all_frames(directory / name);
      ASSERT_EQ(frames.size(), 11) << name;
      for (const Frame& frame : frames) {
        EXPECT_NEAR(frame.time, frame.index / 12.5, 1e-6) << name;
        EXPECT_NEAR(render_thumbnail(frame).row(1)[1], 25.0 * frame.index / 255, 0.015) << name;
      }
    }
  }
}

TEST_F(Writer, GifPreservesColoursAndThinOverlayInLastFrame) {
  const Size size{97, 65};
  ColourReader source(run_ffmpeg("in.mkv", kPatternInput + "-vf gblur=sigma=3 -c:v ffv1"));
  std::vector<RgbImage> images;
  while (auto frame = source.read_frame(size)) images.push_back(std::move(frame->image));
  const std::vector<std::uint8_t> overlay_colour = {90, 10, 150};
  for (int x = 0; x < 20; ++x) std::ranges::copy(overlay_colour, &images.back().pixels[3 * x]);
  std::vector<ByteImageView> views(images.size());
  std::ranges::transform(images, views.begin(), &RgbImage::view);

  ColourReader gif(write_gif(directory / "out.gif", views, 25));
  ColourReader reference_reader(
      run_ffmpeg("peer.gif",
                 "-i in.mkv -vf 'scale=97:65,split[a][b];[a]palettegen[p];"
                 "[b][p]paletteuse=dither=none'"));
  for (const RgbImage& image : images) {
    const RgbImage actual_image = gif.read_frame(size).value_or(ColourFrame{}).image;
    const RgbImage reference_image =
        reference_reader.read_frame(size).value_or(ColourFrame{}).image;
    EXPECT_LT(compute_mean_difference(actual_image, image),
              1.2 * compute_mean_difference(reference_image, image));
    for (int c = 0; &image == &images.back() && c < 3; ++c)
      EXPECT_NEAR(actual_image.pixels[c], overlay_colour[c], 25);
  }
}

TEST_F(Writer, NoiseAddsNegligibleGifSize) {
  std::vector<std::uint8_t> noise(3 * 64 * 100);
  Random random(1);
  for (std::uint8_t& value : noise) value = 100 + random.next_uint64() % 6;
  std::vector<ByteImageView> frames(30);
  for (int index = 0; index < 30; ++index) frames[index] = {&noise[192 * index], {64, 64}, 192};
  const std::size_t single_frame_size =
      file_size(write_gif(directory / "1.gif", std::span(frames).first(1), 10));
  EXPECT_LT(file_size(write_gif(directory / "30.gif", frames, 10)), single_frame_size + 30 * 40);
}

TEST_F(Writer, UnfinishedWritePreservesExistingFile) {
  const auto path = write_earlier_output(directory / "kept.mp4", OutputKind::kVideo);
  {
    VideoWriter writer(path, {64, 48}, 25, PixelFormat::kGrey);
    write_fade(writer, 1);
  }
  EXPECT_EQ(read_file_bytes(path), "old");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(directory.path())), 1);
}

TEST_F(Writer, RejectsInvalidSizeExtensionAndPath) {
  const auto make_open_action = [&](const char* name, Size size) {
    return [path = directory / name, size] { VideoWriter(path, size, 25, PixelFormat::kRgb); };
  };
  EXPECT_THAT(make_open_action("odd.mp4", {63, 48}), throws_error_with("63x48", "even"));
  EXPECT_THAT(make_open_action("list.m3u8", {64, 48}), throws_error_with("must end in"));
  EXPECT_THAT(make_open_action("absent/a.mp4", {64, 48}),
              throws_error_with("absent", "No such file"));
}

}  // namespace
}  // namespace kinema
