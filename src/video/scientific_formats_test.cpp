#include <tiffio.h>

#include <bit>

#include "video/container.h"
#include "video/testing.h"

namespace kinema {
namespace {

using testing::ElementsAre;

class ScientificFormat : public VideoTest {
 protected:
  static constexpr int kWidth = 96;
  static constexpr int kHeight = 64;

  std::string make_raw_frames(const std::string& pixel_format) const {
    return read_file_bytes(run_ffmpeg(
        "frames.raw", kPatternInput + "-f rawvideo -vf format=gray -pix_fmt " + pixel_format));
  }

  void expect_pattern(const std::vector<Frame>& frames, double rate) const {
    const auto expected = read_all_frames(run_ffmpeg("plain.y4m", kPatternInput));
    ASSERT_EQ(frames.size(), 50);
    for (int index = 0; index < 50; ++index) {
      EXPECT_NEAR(frames[index].time, index / rate, 1e-3);
      EXPECT_LT(compute_max_abs_difference(render_thumbnail(frames[index]),
                                           render_thumbnail(expected[index])),
                0.015);
    }
  }

  struct TiffCase {
    std::string pixel_format = "gray";
    int bit_count = 8;
    int sample_count = 1;
    const char* mode = "w";
    int compression = COMPRESSION_NONE;
    std::string description{};
  };

  std::filesystem::path write_tiff(const TiffCase& tiff_case) const {
    std::string pixels = make_raw_frames(tiff_case.pixel_format);
    auto path = directory / "stack.tif";
    TIFF* tiff = TIFFOpen(path.c_str(), tiff_case.mode);
    const std::ptrdiff_t page_size = std::ssize(pixels) / 50;
    for (int page = 0; page < 50; ++page) {
      TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, kWidth);
      TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, kHeight);
      TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, tiff_case.bit_count);
      TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, tiff_case.sample_count);
      TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                   tiff_case.bit_count == 32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
      TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                   tiff_case.sample_count == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
      TIFFSetField(tiff, TIFFTAG_COMPRESSION, tiff_case.compression);
      TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, tiff_case.description.c_str());
      TIFFWriteEncodedStrip(tiff, 0, &pixels[page * page_size], page_size);
      TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    return path;
  }

  static std::string encode_integer(std::uint64_t value, int size) {
    std::string bytes;
    for (; size > 0; --size, value >>= 8) bytes += static_cast<char>(value);
    return bytes;
  }

  /// The header states 10 fps, and the timestamps state 40 fps.
  std::string make_norpix_bytes(int version, bool is_jpeg) const {
    constexpr int kImageSize = kWidth * kHeight;
    constexpr int kStride = 8192;
    std::string bytes = encode_integer(0xFEED, 28) + encode_integer(version, 520);
    for (const int value : {kWidth, kHeight, 8, 8, kImageSize, is_jpeg ? 102 : 100, 50, 0, kStride})
      bytes += encode_integer(value, 4);
    bytes += encode_integer(std::bit_cast<std::uint64_t>(10.0), 8);
    bytes.resize(version < 5 ? 1024 : 8192);
    const std::string pixels = make_raw_frames("gray");
    if (is_jpeg) run_ffmpeg("%d.jpg", kPatternInput + "-q:v 2");
    for (std::size_t index = 0; index < 50; ++index) {
      std::string record = is_jpeg ? read_file_bytes(directory / fmt::format("{}.jpg", index + 1))
                                   : pixels.substr(index * kImageSize, kImageSize);
      if (is_jpeg) record.insert(0, encode_integer(record.size() + 4, 4));
      record += encode_integer(1600000000 + index / 40, 4) + encode_integer(index % 40 * 25, 4);
      if (!is_jpeg) record.resize(kStride);
      bytes += record;
    }
    return bytes;
  }
};

TEST_F(ScientificFormat, ReadsAllPagesOfTiff) {
  for (const TiffCase& tiff_case :
       std::vector<TiffCase>{{},
                             {"gray16le", 16, 1, "wb8", COMPRESSION_LZW},
                             {"rgb24", 8, 3},
                             {"rgba", 8, 4},
                             {"grayf32le", 32}}) {
    SCOPED_TRACE(tiff_case.pixel_format);
    expect_pattern(read_all_frames(write_tiff(tiff_case)), 25);
  }
  const auto path =
      write_tiff({.description = "ImageJ=1.54\nimages=50\nframes=50\nfinterval=0.1\n"});
  expect_pattern(read_all_frames(path), 10);
  expect_pattern(read_all_frames(path, {.video = {.fps = 30}}), 30);
  resize_file(path, file_size(path) / 2 + 100);
  EXPECT_THAT([&] { inspect_video(path); }, throws_error_with("truncated", "25 frames of the 50"));
  EXPECT_THAT(
      [&] { inspect_video(write_tiff({.description = "ImageJ=1.54\nimages=50\nchannels=2\n"})); },
      throws_error_with("several image sequences"));
}

TEST_F(ScientificFormat, ReadsNorpixWithItsTimestamps) {
  for (const int version : {3, 5}) {
    for (const bool is_jpeg : {false, true}) {
      const std::string bytes = make_norpix_bytes(version, is_jpeg);
      expect_pattern(read_all_frames(directory.write_file("a.seq", bytes)), 40);
      EXPECT_THAT(
          [&] { inspect_video(directory.write_file("a.seq", bytes.substr(0, bytes.size() / 2))); },
          throws_error_with("truncated", "of the 50"));
    }
  }
}

TEST_F(ScientificFormat, MissingImagesLeaveGap) {
  run_ffmpeg("%d.tif", kPatternInput + "-frames:v 6 -pix_fmt gray");
  for (const char* name : {"3.tif", "4.tif"}) remove(directory / name);
  std::vector<double> times;
  for (const Frame& frame : read_all_frames(directory.path(), {.video = {.fps = 1}}))
    times.push_back(frame.time);
  EXPECT_THAT(times, ElementsAre(0, 1, 4, 5));
}

TEST_F(ScientificFormat, MjpegFileIsReadIncrementally) {
  Container container(run_ffmpeg("long.mjpeg", kPatternInput + "-s 320x240"));
  // FFmpeg's parser would return small packets even from one large read, so the test shortens the
  // file.
  resize_file(container.path(), file_size(container.path()) / 2);
  int packet_count = 0;
  while (container.read()) ++packet_count;
  EXPECT_NEAR(packet_count, 25, 10);
}

TEST_F(ScientificFormat, NarrowSixteenBitRangeIsStretchedWithoutFlicker) {
  // The background has 2 levels, 100 apart. From 3 s, a patch is 900 above the lower one.
  const std::string input =
      "-f lavfi -i color=s=32x32:d=6 -vf "
      "\"format=gray16le,geq=lum='29500+if(gte(T,3)*lt(Y,8),900,100*gte(X,16))'\" ";
  create_directory(directory / "images");
  run_ffmpeg("images/%d.png", input);
  for (const auto& path : {run_ffmpeg("a.mkv", input + "-c:v ffv1"), directory / "images"}) {
    const auto frames = read_all_frames(path);
    for (const Frame& frame : frames) {
      EXPECT_NEAR(frame.luma_frame.luma().row(20)[4], 18.5, 0.5);
      EXPECT_NEAR(frame.luma_frame.luma().row(20)[20], 18.5 + 219.0 / 9, 1);
    }
    EXPECT_NEAR(frames.back().luma_frame.luma().row(2)[4], 237.5, 0.5);
  }
}

TEST_F(ScientificFormat, FullRangePackedYuvIsNotClipped) {
  directory.write_file("a.yuv", std::string{5, '\x80', '\xFA', '\x80', 5, '\x80', '\xFA', '\x80'});
  const auto path = run_ffmpeg(
      "a.mkv",
      "-f rawvideo -s 2x2 -pix_fmt yuyv422 -color_range pc -i a.yuv -c copy -color_range pc");
  const Image image = render_region(read_all_frames(path).at(0).luma_frame, {}, {2, 2});
  EXPECT_NEAR(image.row(0)[0], 5 / 255.0, 1e-4);
  EXPECT_NEAR(image.row(0)[1], 250 / 255.0, 1e-4);
}

}  // namespace
}  // namespace kinema
