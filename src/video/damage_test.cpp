#include "video/testing.h"

namespace kinema {
namespace {

using CorruptVideo = VideoTest;
using testing::ElementsAre;
using testing::HasSubstr;

class ContainerFormatTest : public VideoTest, public testing::WithParamInterface<std::string> {
 protected:
  std::string make_intact_video_bytes() const {
    return read_file_bytes(
        run_ffmpeg("whole" + GetParam(), kPatternInput + kH264Arguments + "-movflags +faststart"));
  }
};

TEST_P(ContainerFormatTest, TruncationReportsBothDurationsAndFailsUnlessAllowed) {
  const std::string bytes = make_intact_video_bytes();
  const auto truncated_path = directory.write_file("cut", bytes.substr(0, bytes.size() / 2));
  EXPECT_THAT([&] { read_all_frames(truncated_path); },
              throws_error_with("cut: is truncated: it contains", "s of the 2."));

  const auto frames =
      read_all_frames(truncated_path, {.video = {.allow_partial = true}, .observer = &observer});
  EXPECT_NEAR(frames.size(), 22, 8);
  EXPECT_THAT(observer.warnings, testing::Contains(HasSubstr("truncated")).Times(1));
}

TEST_P(ContainerFormatTest, RejectsZeroFilledTail) {
  std::string bytes = make_intact_video_bytes();
  std::fill(bytes.begin() + std::ssize(bytes) / 2, bytes.end(), '\0');
  EXPECT_THAT([&] { read_all_frames(directory.write_file("blank", bytes)); },
              throws_error_with("truncated"));
}

INSTANTIATE_TEST_SUITE_P(CorruptVideo, ContainerFormatTest,
                         testing::Values(".mp4", ".mov", ".mkv", ".avi", ".flv"));

TEST_F(CorruptVideo, DetectsTruncationOnOpen) {
  const std::string base_arguments = kPatternInput + kH264Arguments;
  for (const char* name : {"late.mkv", "late.mp4", "plain.avi"}) {
    const std::string offset_arguments =
        name[0] == 'l' ? "-output_ts_offset 100 -movflags +faststart" : "";
    const std::string bytes = read_file_bytes(run_ffmpeg(name, base_arguments + offset_arguments));
    const auto truncated_path = directory.write_file("cut", bytes.substr(0, bytes.size() / 2));
    EXPECT_THAT([&] { VideoReader{truncated_path}; }, throws_error_with("of the 2.00 s")) << name;
  }
}

TEST_F(CorruptVideo, ToleratesWrongFrameCountInHeader) {
  std::string bytes = read_file_bytes(run_ffmpeg("plain.avi", kPatternInput));
  bytes[bytes.find("strh") + 41] = 3;
  const auto path = directory.write_file("wrong-count.avi", bytes);
  EXPECT_GT(VideoReader(path).get_expected_duration(), 30);
  EXPECT_EQ(inspect_video(path, {}, observer).frame_count, 50);
  EXPECT_THAT(observer.warnings, testing::IsEmpty());
}

TEST_F(CorruptVideo, CorruptPacketsWarnOnceWithoutFfmpegLog) {
  for (const char* name : {"bad.mp4", "bad.avi", "bad.ts"}) {
    std::string bytes = read_file_bytes(run_ffmpeg(name, kPatternInput + kH264Arguments));
    for (const double fraction : {0.4, 0.5, 0.6})
      bytes.replace(fraction * bytes.size(), 200, 200, '\xFF');
    WarningRecorder recorder;
    testing::internal::CaptureStderr();
    EXPECT_NEAR(inspect_video(directory.write_file(name, bytes), {}, recorder).frame_count, 50, 6)
        << name;
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    EXPECT_THAT(recorder.warnings, ElementsAre(HasSubstr("damaged"))) << name;
  }
}

TEST_F(CorruptVideo, WarnsAboutFramesSkippedByDemuxer) {
  std::string bytes = read_file_bytes(
      run_ffmpeg("plain.mkv", kPatternInput + "-c:v mjpeg -cluster_time_limit 200"));
  bytes.replace(bytes.find("\x1F\x43\xB6\x75", bytes.size() / 2), 16, 16, '\0');
  EXPECT_LT(inspect_video(directory.write_file("holed.mkv", bytes), {}, observer).frame_count, 50);
  EXPECT_THAT(observer.warnings, ElementsAre(HasSubstr("damaged")));
}

TEST_F(CorruptVideo, SkipsCorruptImagesUnlessMajority) {
  run_ffmpeg("%d.png", kPatternInput + "-frames:v 5");
  directory.write_file("2.png", "");
  directory.write_file("3.png", "not an image");
  EXPECT_EQ(inspect_video(directory.path(), {}, observer).frame_count, 3);
  EXPECT_THAT(observer.warnings, ElementsAre(HasSubstr("2.png")));
  directory.write_file("4.png", "");
  EXPECT_THAT([&] { inspect_video(directory.path()); },
              throws_error_with("only 2 of its 5 frames"));
}

TEST_F(CorruptVideo, RejectsNonVideoInputOnOpen) {
  const auto make_open_action = [](const std::filesystem::path& path) {
    return [path] { VideoReader{path}; };
  };
  EXPECT_THAT(make_open_action(directory.path()), throws_error_with("no numbered images"));
  EXPECT_THAT(make_open_action(directory / "absent.mp4"),
              throws_error_with("absent.mp4", "No such file"));
  EXPECT_THAT(make_open_action(directory.write_file("empty.mp4", "")),
              throws_error_with("empty.mp4", "is empty"));
  EXPECT_THAT(make_open_action(directory.write_file("notes.txt", "some notes")),
              throws_error_with("is not a video"));
  EXPECT_THAT(make_open_action(run_ffmpeg("sound.wav", "-f lavfi -i sine=d=1")),
              throws_error_with("no video stream"));
  EXPECT_THAT(
      make_open_action(run_ffmpeg("wide.mkv", "-f lavfi -i color=s=16386x16:d=0.1 -c:v ffv1")),
      throws_error_with("16386x16", "16384"));
  EXPECT_THAT(make_open_action(
                  directory.write_file("large.y4m", "YUV4MPEG2 W9000 H9000 F25:1 Cmono\nFRAME\n")),
              throws_error_with("9000x9000", "67108864"));
  EXPECT_THAT(
      [&] {
        inspect_video(directory.write_file("large.pbm",
                                           "P4\n9000 9000\n" + std::string(9000 * 9000 / 8, 'x')));
      },
      throws_error_with("9000x9000", "67108864"));
  const std::string bytes =
      read_file_bytes(run_ffmpeg("plain.mp4", kPatternInput + kH264Arguments));
  EXPECT_THAT(make_open_action(directory.write_file("half.mp4", bytes.substr(0, bytes.size() / 2))),
              throws_error_with("half.mp4", "index is missing"));
}

TEST_F(CorruptVideo, PlaylistsAreNotFollowed) {
  run_ffmpeg("real.ts", kPatternInput + kH264Arguments);
  for (const char* playlist : {"ffconcat version 1.0\nfile real.ts\n",
                               "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nreal.ts\n"}) {
    // Newer FFmpeg versions do not detect an HLS playlist without its file name.
    EXPECT_THAT([&] { VideoReader{directory.write_file("list.mp4", playlist)}; },
                testing::ThrowsMessage<Error>(testing::ContainsRegex("not followed|not a video")));
  }
}

}  // namespace
}  // namespace kinema
