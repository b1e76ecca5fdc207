#include "video/colour_reader.h"

#include "video/testing.h"

namespace kinema {
namespace {

class Colour : public VideoTest {
 protected:
  static std::vector<ColourFrame> read_colour_frames(const std::filesystem::path& path,
                                                     const ColourReadOptions& options = {}) {
    ColourReader reader(path, options);
    std::vector<ColourFrame> frames;
    while (auto frame = reader.read_frame(reader.get_display_size()))
      frames.push_back(std::move(*frame));
    return frames;
  }

  /// Returns the first frame of `name`, converted to RGB at `size` by the ffmpeg program.
  RgbImage decode_with_ffmpeg(const std::string& name, Size size) const {
    const std::string bytes = read_file_bytes(run_ffmpeg(
        "first.rgb", fmt::format("-i {} -frames 1 -s {}x{} -sws_flags bicubic+full_chroma_int"
                                 "+accurate_rnd -pix_fmt rgb24",
                                 name, size.width, size.height)));
    return {size, {bytes.begin(), bytes.end()}};
  }
};

TEST_F(Colour, FramesMatchFfmpegOutput) {
  const std::string original_bytes =
      read_file_bytes(run_ffmpeg("plain.mp4", kPatternInput + kH264Arguments));
  for (int orientation_index = 0; orientation_index < 8; ++orientation_index) {
    const RgbImage image =
        read_colour_frames(
            directory.write_file("flagged.mp4",
                                 set_display_matrix(original_bytes, orientation_index)))
            .front()
            .image;
    const Size size = orientation_index < 4 ? Size{96, 64} : Size{64, 96};
    EXPECT_LT(compute_mean_difference(image, decode_with_ffmpeg("flagged.mp4", size)), 1.5)
        << orientation_index;
  }
  const std::tuple<std::string, std::string, Size> cases[] = {
      {"wide.mp4", kPatternInput + "-vf setsar=2" + kH264Arguments, {192, 64}},
      {"hd.mp4", kPatternInput + "-colorspace bt709" + kH264Arguments, {96, 64}},
      {"full.avi", kPatternInput + "-c:v mjpeg", {96, 64}},
      {"deep.mkv", kPatternInput + "-s 95x63 -aspect 95:63 -pix_fmt yuv444p10 -c:v ffv1", {95, 63}},
  };
  for (const auto& [name, arguments, size] : cases) {
    const RgbImage image = read_colour_frames(run_ffmpeg(name, arguments)).front().image;
    EXPECT_LT(compute_mean_difference(image, decode_with_ffmpeg(name, size)), 1.5) << name;
  }
}

TEST_F(Colour, IntervalMatchesFramesAndTimesOfFullRead) {
  const std::string input_arguments = "-f lavfi -i testsrc2=s=96x64:r=25:d=12 -g 30 ";
  create_directory(directory / "images");
  const std::pair<std::string, std::string> cases[] = {
      {"a.mp4", kH264Arguments}, {"late.mkv", kH264Arguments + "-output_ts_offset 100"},
      {"a.avi", kH264Arguments}, {"open.avi", "-c:v mpeg4 -bf 2"},
      {"a.ts", kH264Arguments},  {"open.mp4", kH264Arguments + "-x264-params open-gop=1"},
      {"images/%d.bmp", ""},
  };
  for (const auto& [name, arguments] : cases) {
    auto path = run_ffmpeg(name, input_arguments + arguments);
    if (name.starts_with("images")) path = path.parent_path();
    const auto all_frames = read_colour_frames(path);
    for (const int first_index : {10, 119, 120, 145, 290}) {
      const double start = all_frames[first_index].time + 0.01;
      const auto interval_frames =
          read_colour_frames(path, {.start = start, .end = start + 0.18, .observer = &observer});
      ASSERT_EQ(interval_frames.size(), 5) << name;
      for (int index = 0; index < 5; ++index) {
        EXPECT_NEAR(interval_frames[index].time, all_frames[first_index + index].time, 1e-6)
            << name;
        EXPECT_EQ(compute_mean_difference(interval_frames[index].image,
                                          all_frames[first_index + index].image),
                  0)
            << name;
      }
    }
    EXPECT_TRUE(read_colour_frames(path, {.start = 13}).empty()) << name;
  }
  EXPECT_THAT(observer.warnings, testing::IsEmpty());
}

TEST_F(Colour, SeekingSkipsDecodingOfEarlierFrames) {
  const auto path =
      run_ffmpeg("long.mp4", "-f lavfi -i testsrc2=s=32x32:r=25:d=60 -g 25" + kH264Arguments);
  EXPECT_LT(read_all_frames(path, {.read_first_frame = 58}).size(), 110);
}

TEST_F(Colour, ResampledFrameCountMatchesRate) {
  const auto path = run_ffmpeg("a.mp4", kPatternInput + kH264Arguments);
  for (const double rate : {10, 25, 60}) {
    int resampled_frame_count = 0;
    for (const auto& frame : read_colour_frames(path, {.start = 0.4, .end = 1.4, .rate = rate})) {
      resampled_frame_count += frame.resampled_frame_count;
    }
    EXPECT_NEAR(resampled_frame_count, rate, 1);
  }
}

TEST(FitSizeWithin, PreservesAspectRatioWithEvenDimensions) {
  EXPECT_EQ(fit_size_within({180, 144}, {640, 640}), (Size{640, 512}));
  EXPECT_EQ(fit_size_within({1080, 1920}, {161, 161}), (Size{90, 160}));
  EXPECT_EQ(fit_size_within({16384, 1}, {100, 100}), (Size{100, 2}));
}

}  // namespace
}  // namespace kinema
