#include "video/reader.h"

#include "video/source.h"
#include "video/testing.h"

namespace kinema {
namespace {

using Reader = VideoTest;

struct VideoFormatCase {
  std::string name;
  std::string arguments;
  /// Luma weights differ slightly between colour spaces, and a palette adds quantization error.
  float tolerance = 0.015F;
};
void PrintTo(const VideoFormatCase& format_case, std::ostream* out) { *out << format_case.name; }

class VideoFormatTest : public VideoTest, public testing::WithParamInterface<VideoFormatCase> {};

TEST_P(VideoFormatTest, MatchesReferenceFramesAndTimestamps) {
  const auto reference = read_all_frames(run_ffmpeg("plain.y4m", kPatternInput));
  const auto path = run_ffmpeg(GetParam().name, kPatternInput + GetParam().arguments);
  const auto frames = read_all_frames(path, {.observer = &observer});

  ASSERT_EQ(frames.size(), 50);
  for (int index = 0; index < 50; ++index) {
    EXPECT_EQ(frames[index].index, index);
    EXPECT_NEAR(frames[index].time, index / 25.0, 1e-6);
    EXPECT_LT(compute_max_abs_difference(render_thumbnail(frames[index]),
                                         render_thumbnail(reference[index])),
              GetParam().tolerance);
  }
  const VideoInfo info = inspect_video(path);
  EXPECT_EQ(info.frame_count, 50);
  EXPECT_NEAR(info.duration, 2, 1e-6);
  EXPECT_NEAR(info.width, 1.5 * info.height, 1);
  EXPECT_THAT(observer.warnings, testing::IsEmpty());
}

const std::string kLongAudioArguments =
    "-f lavfi -i sine=d=6:r=16000 -map 1 -map 0 -c:a aac" + kH264Arguments;

INSTANTIATE_TEST_SUITE_P(Reader, VideoFormatTest,
                         testing::ValuesIn(std::vector<VideoFormatCase>{
                             {"h264.avi", kH264Arguments},
                             {"raw.h264", kH264Arguments},
                             {"b-frames.avi", "-c:v mpeg4 -bf 2 -q:v 2"},
                             {"uncounted.avi", "-c:v mjpeg -q:v 2 -seekable 0"},
                             {"late.ts", kH264Arguments + "-output_ts_offset 3600"},
                             {"late.mkv", kH264Arguments + "-output_ts_offset 3600"},
                             {"fragments.mp4",
                              kH264Arguments + "-movflags frag_keyframe+empty_moov -g 10"},
                             {"long-sound.mp4", kLongAudioArguments},
                             {"long-sound.mkv", kLongAudioArguments + "-metadata title=caf\xE9"},
                             {"long-sound.flv", kLongAudioArguments},
                             {"full-range.mp4", kH264Arguments + "-pix_fmt yuvj420p"},
                             {"odd.mkv", kH264Arguments + "-vf scale=121:81 -pix_fmt yuv444p"},
                             {"wide-pixels.mp4", kH264Arguments + "-vf scale=48:64"},
                             {"ten-bit.mkv", "-c:v ffv1 -pix_fmt yuv420p10le"},
                             {"grey.mkv", "-c:v ffv1 -pix_fmt gray"},
                             {"packed.avi", "-c:v rawvideo -pix_fmt yuyv422"},
                             {"rgb.avi", "-c:v rawvideo -pix_fmt bgr24", 0.03F},
                             {"vp9.webm", "-c:v libvpx-vp9 -deadline realtime -crf 10"},
                             {"palette.gif", "", 0.06F},
                         }));

TEST_F(Reader, RotatesAndMirrorsLikeFfmpeg) {
  const std::string reference =
      read_file_bytes(run_ffmpeg("plain.mp4", kPatternInput + kH264Arguments + "-frames:v 1"));
  for (int orientation_index = 0; orientation_index < 8; ++orientation_index) {
    const Frame actual =
        read_all_frames(
            directory.write_file("flagged.mp4", set_display_matrix(reference, orientation_index)))
            .at(0);
    const Frame expected = read_all_frames(run_ffmpeg("shown.y4m", "-i flagged.mp4")).at(0);

    EXPECT_EQ(actual.luma_frame.get_display_size(), expected.luma_frame.get_display_size())
        << orientation_index;
    const Region region{0.125, 0.25, 0.5, 0.625};
    EXPECT_LT(compute_max_abs_difference(render_region(actual.luma_frame, region, {8, 5}),
                                         render_region(expected.luma_frame, region, {8, 5})),
              1e-4)
        << orientation_index;
  }
}

TEST_F(Reader, FrameSkippingMatchesFullDecode) {
  const std::string high_rate_input = "-f lavfi -i testsrc2=s=96x64:r=60000/1001:d=2 ";
  const std::string hevc = "-c:v libx265 -preset ultrafast -x265-params log-level=none";
  run_ffmpeg("whole.mp4", high_rate_input + kH264Arguments);
  for (const auto& path :
       {directory / "whole.mp4", run_ffmpeg("edited.mp4", "-ss 0.43 -i whole.mp4 -c copy"),
        run_ffmpeg("uneven.mkv", high_rate_input + kH264Arguments +
                                     "-vf 'select=mod(n\\,7)*mod(n\\,5)' -fps_mode vfr"),
        run_ffmpeg("hevc.mp4", high_rate_input + hevc),
        run_ffmpeg("large.mp4", "-f lavfi -i testsrc2=s=640x480:r=50:d=0.6" + kH264Arguments)}) {
    const auto all_frames = read_all_frames(path);
    for (const double rate : {10.0, 12.5, 15.0, 25.0}) {
      std::vector<double> times;
      times.reserve(all_frames.size());
      for (const Frame& frame : all_frames) times.push_back(frame.time);
      const std::vector<int> expected = count_resampled_frames(times, rate);

      std::vector<int> resampled_frame_counts(all_frames.size());
      for (const Frame& frame : read_all_frames(path, {.rate = rate, .decoder_thread_count = 2})) {
        resampled_frame_counts.at(frame.index) = frame.resampled_frame_count;
        EXPECT_EQ(frame.time, all_frames[frame.index].time);
        EXPECT_EQ(compute_max_abs_difference(render_thumbnail(frame),
                                             render_thumbnail(all_frames[frame.index])),
                  0);
      }
      EXPECT_EQ(resampled_frame_counts, expected) << path << " at " << rate;
    }
  }
}

TEST_F(Reader, SkipsUnselectedNonReferenceFrames) {
  const auto source =
      open_source(run_ffmpeg("plain.mp4", kPatternInput + kH264Arguments), {.rate = 12.5});
  int decoded_count = 0;
  while (source->read_frame()) ++decoded_count;
  EXPECT_THAT(decoded_count, testing::AllOf(testing::Ge(25), testing::Le(30)));
}

TEST_F(Reader, ReadsConcatenatedStreamsAcrossSizeChange) {
  const std::string first = read_file_bytes(run_ffmpeg("first.ts", kPatternInput + kH264Arguments));
  const std::string later = read_file_bytes(
      run_ffmpeg("later.ts", kPatternInput + kH264Arguments + "-s 192x128 -output_ts_offset 9000"));
  const auto frames = read_all_frames(directory.write_file("joined.ts", first + later + first));
  ASSERT_EQ(frames.size(), 150);
  EXPECT_NEAR(frames.back().time, 9000 + 99 / 25.0, 0.1);
  EXPECT_EQ(frames[50].luma_frame.get_display_size(), (Size{192, 128}));
  EXPECT_LT(compute_max_abs_difference(render_thumbnail(frames[50]), render_thumbnail(frames[0])),
            0.015);
}

TEST_F(Reader, RawStreamUsesBitstreamFrameRate) {
  EXPECT_NEAR(
      inspect_video(run_ffmpeg("raw.h264", kPatternInput + kH264Arguments + "-r 30")).frame_rate,
      30, 1e-6);
}

TEST_F(Reader, MarksInterlacedFrames) {
  const auto path =
      run_ffmpeg("fields.mp4", kPatternInput + kH264Arguments + "-vf interlace -flags +ildct+ilme");
  EXPECT_TRUE(read_all_frames(path).at(3).luma_frame.presentation().interlaced);
}

TEST_F(Reader, IgnoresCoverArt) {
  run_ffmpeg("cover.png", "-f lavfi -i color=s=200x200 -frames:v 1");
  const std::string cover = " -c:v:0 copy -disposition:v:0 attached_pic";
  const auto path =
      run_ffmpeg("video.mp4", "-i cover.png " + kPatternInput + "-map 0 -map 1" + cover);
  EXPECT_EQ(VideoReader(path).get_display_size(), (Size{96, 64}));
  const auto audio_path =
      run_ffmpeg("song.m4a", "-i cover.png -f lavfi -i sine=d=1 -map 0 -map 1" + cover);
  EXPECT_THAT([&] { VideoReader{audio_path}; }, throws_error_with("song.m4a", "no video stream"));
}

TEST_F(Reader, TreatsSpecialNamesAsLiteralPaths) {
  const std::string bytes =
      read_file_bytes(run_ffmpeg("plain.mp4", kPatternInput + kH264Arguments));
  const auto previous_directory = std::filesystem::current_path();
  std::filesystem::current_path(directory.path());
  for (const char* name : {"vidéo 動画 a:b.MP4", "%d.jpg", "-", "concat:x.mp4", "list.m3u8"}) {
    directory.write_file(name, bytes);
    EXPECT_EQ(inspect_video(name).frame_count, 50) << name;
  }
  std::filesystem::current_path(previous_directory);
}

TEST_F(Reader, ReadsImageDirectoryInNumericOrder) {
  const auto reference = read_all_frames(run_ffmpeg("plain.y4m", kPatternInput));
  directory.write_file("clip/._1.PNG", "left by a Mac");
  directory.write_file("clip/notes1.txt", "take 1");
  run_ffmpeg("clip/%d.PNG", kPatternInput + "-frames:v 12 -pix_fmt gray");

  const auto frames = read_all_frames(directory / "clip", {.video = {.fps = 10}, .rate = 5});
  ASSERT_EQ(frames.size(), 6);
  for (int resampled_index = 0; resampled_index < 6; ++resampled_index) {
    EXPECT_EQ(frames[resampled_index].index, 2 * resampled_index);
    EXPECT_DOUBLE_EQ(frames[resampled_index].time, resampled_index / 5.0);
    EXPECT_LT(compute_max_abs_difference(render_thumbnail(frames[resampled_index]),
                                         render_thumbnail(reference[2 * resampled_index])),
              0.004);
  }
  EXPECT_DOUBLE_EQ(inspect_video(directory / "clip").duration, 12 / 25.0);
  EXPECT_THAT([&] { inspect_video(directory / "clip", {.fps = 0}); },
              throws_error_with("fps is 0"));
}

}  // namespace
}  // namespace kinema
