#include <bitset>

#include "video/testing.h"

namespace kinema {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Timing : public VideoTest {
 protected:
  /// Returns ffmpeg arguments for a pause of 20 s before frame `frame_index`.
  static std::string make_gap_arguments(int frame_index) {
    return fmt::format(" -vf 'setpts=PTS+gte(N\\,{})*20/TB' -fps_mode passthrough ", frame_index);
  }
  std::string encode(const std::string& name, const std::string& arguments) const {
    return read_file_bytes(run_ffmpeg(name, kPatternInput + arguments));
  }
  std::vector<Frame> read_bytes(const std::string& bytes, const VideoOptions& options = {}) {
    return read_all_frames(directory.write_file("input", bytes),
                           {.video = options, .observer = &observer});
  }
};

TEST_F(Timing, LateVideoStreamKeepsItsOffset) {
  for (const char* name : {"a.mp4", "a.mkv", "a.ts", "a.flv", "a.wmv", "a.mpg", "a.nut", "a.ogv"}) {
    const auto path = run_ffmpeg(
        name, "-f lavfi -i sine=d=6 -itsoffset 3 " + kPatternInput + "-fps_mode passthrough");
    const auto frames = read_all_frames(path, {.rate = 25, .observer = &observer});
    ASSERT_EQ(frames.size(), 50) << name;
    EXPECT_NEAR(frames[0].time, 3, 0.05) << name;
    EXPECT_EQ(frames[0].resampled_frame_count, 1) << name;
    EXPECT_NEAR(inspect_video(path).duration, 5, 0.05) << name;
    EXPECT_NEAR(inspect_video(path).frame_rate, 25, 0.1) << name;
  }
  EXPECT_THAT(observer.warnings, testing::IsEmpty());
}

TEST_F(Timing, PausesArePreserved) {
  const std::pair<std::string, std::string> cases[] = {
      {"a.ts", kH264Arguments},
      {"a.mpg", ""},
      {"a.ogv", ""},
      {"a.avi", ""},
      {"a.mp4", kH264Arguments + "-g 10 -movflags frag_keyframe+empty_moov"}};
  for (const auto& [name, arguments] : cases) {
    const auto frames = read_bytes(encode(name, make_gap_arguments(24) + arguments));
    ASSERT_EQ(frames.size(), 50) << name;
    EXPECT_NEAR(frames[20].time, 0.8, 0.05) << name;
    EXPECT_NEAR(frames[49].time, 21.96, 0.05) << name;
  }
}

TEST_F(Timing, EarlyGapInH264AviIsPreserved) {
  for (const auto& [gap_index, b_frame_count] : {std::pair(1, 0), {3, 3}, {8, 3}}) {
    const auto frames =
        read_bytes(encode("a.avi", fmt::format("{} -c:v libx264 -bf {}",
                                               make_gap_arguments(gap_index), b_frame_count)));
    ASSERT_EQ(frames.size(), 50);
    EXPECT_EQ(frames[0].time, 0);
    EXPECT_NEAR(frames[12].time, 20.48, 1e-6) << gap_index;
    EXPECT_NEAR(frames[49].time, 21.96, 1e-6) << gap_index;
  }
}

TEST_F(Timing, FollowsPidChanges) {
  const std::string first = encode("a.ts", kH264Arguments);
  for (const std::string& arguments :
       {kH264Arguments, kH264Arguments + "-s 192x128",
        std::string("-mpegts_service_id 7 -mpegts_pmt_start_pid 99")}) {
    const std::string second =
        encode("b.ts", arguments + " -streamid 0:999 -output_ts_offset 2.08");
    const auto frames =
        read_bytes(first + second + encode("c.ts", kH264Arguments + "-output_ts_offset 4.08"));
    EXPECT_GE(frames.size(), 145) << arguments;
    EXPECT_NEAR(frames.back().time, 5.96, 0.05) << arguments;
  }
}

TEST_F(Timing, IgnoresConcurrentVideoStream) {
  const auto frames =
      read_bytes(encode("a.ts", "-f lavfi -i testsrc=s=32x32:d=6 -map 0 -map 1" + kH264Arguments));
  ASSERT_EQ(frames.size(), 50);
  EXPECT_EQ(frames.back().luma_frame.get_display_size(), (Size{96, 64}));
}

TEST_F(Timing, TransportStreamResumesAfterLongDamage) {
  std::string bytes = encode("a.ts", kH264Arguments + "-g 10");
  EXPECT_NEAR(read_bytes(bytes.insert(bytes.size() / 2, 300000, '\0')).back().time, 1.96, 1e-6);
  EXPECT_THAT(observer.warnings, ElementsAre(HasSubstr("damaged")));
}

TEST_F(Timing, SingleDamagedTimestampShiftsNoOtherFrame) {
  const auto frames = read_bytes(
      encode("a.ts", "-c:v libx264 -bf 0 -bsf:v 'setts=pts=PTS+eq(N\\,20)*9e5:dts=DTS'"));
  ASSERT_EQ(frames.size(), 50);
  EXPECT_NEAR(frames.back().time, 1.96, 1e-6);
}

TEST_F(Timing, FramesAfterLostDataKeepTheirTimes) {
  const std::pair<std::string, std::string> cases[] = {
      {"a.avi", "-c:v mjpeg"},
      {"b.avi", kH264Arguments + "-g 5"},
      {"a.mp4", kH264Arguments + "-g 5 -movflags frag_keyframe+empty_moov"},
      {"b.mp4", kH264Arguments + "-g 5 -movflags frag_keyframe+empty_moov+global_sidx+dash"}};
  for (const auto& [name, arguments] : cases) {
    std::string bytes = encode(name, arguments);
    const auto intact_frames = read_bytes(bytes);
    const auto frames =
        read_bytes(bytes.replace(bytes.size() / 3, bytes.size() / 5, bytes.size() / 5, '\0'));
    ASSERT_THAT(frames.size(), testing::AllOf(testing::Ge(30), testing::Lt(50))) << name;
    EXPECT_NEAR(frames.back().time, 1.96, 1e-6) << name;
    EXPECT_EQ(compute_max_abs_difference(render_thumbnail(frames.back()),
                                         render_thumbnail(intact_frames.back())),
              0);
    EXPECT_THAT(std::exchange(observer.warnings, {}), ElementsAre(HasSubstr("damaged"))) << name;
  }
}

TEST_F(Timing, FpsOverridesMissingOrWrongRate) {
  for (const char* name : {"a.mp4", "a.avi", "a.h264", "a.mjpeg"}) {
    const auto path = run_ffmpeg(name, kPatternInput);
    const auto frames =
        read_all_frames(path, {.video = {.fps = 10}, .rate = 5, .observer = &observer});
    ASSERT_EQ(frames.size(), 25) << name;
    EXPECT_DOUBLE_EQ(frames[20].time, 4) << name;
    EXPECT_DOUBLE_EQ(inspect_video(path, {.fps = 100}, observer).duration, 0.5) << name;
  }
  EXPECT_THAT(observer.warnings, testing::IsEmpty());
  EXPECT_NEAR(inspect_video(directory / "a.mp4", {.default_fps = 10}).duration, 2, 1e-6);
  EXPECT_NEAR(inspect_video(directory / "a.mjpeg", {.default_fps = 10}, observer).duration, 5,
              1e-6);
  EXPECT_THAT(observer.warnings, ElementsAre(HasSubstr("assuming 10 fps")));
}

TEST_F(Timing, DetectsTruncationInEachContainerThatStatesALength) {
  const std::pair<std::string, std::string> cases[] = {
      {"a.wmv", ""},
      {"a.mxf", ""},
      {"a.rm", ""},
      {"a.ivf", "-deadline realtime"},
      {"a.swf", ""},
      {"a.apng", ""},
      {"a.mp4", "-g 5 -movflags frag_keyframe+empty_moov+global_sidx+dash"}};
  for (const auto& [name, arguments] : cases) {
    const std::string bytes = encode(name, arguments);
    EXPECT_EQ(read_bytes(bytes).size(), 50) << name;
    const std::size_t size =
        name == "a.mp4" ? bytes.find("moof", bytes.size() / 2) - 4 : bytes.size() / 2;
    EXPECT_THAT([&] { read_bytes(bytes.substr(0, size)); },
                testing::Throws<Error>(testing::AllOf(
                    testing::Property(&Error::what, HasSubstr("that its header declares")),
                    testing::Property(&Error::parameter, "allow_partial"))))
        << name;
  }
}

/// Returns an H.264 NAL unit with the payload `bits`, a string of '0' and '1' with spaces between
/// fields.
std::string make_nal_unit(char header, std::string bits) {
  std::erase(bits, ' ');
  bits += '1';
  bits.resize((bits.size() + 7) / 8 * 8, '0');
  std::string unit{0, 0, 0, 1, header};
  for (std::size_t index = 0; index < bits.size(); index += 8)
    unit += static_cast<char>(std::bitset<8>(bits.substr(index, 8)).to_ulong());
  return unit;
}

// No encoder in FFmpeg writes field pictures. Each field here is one PCM macroblock.
TEST_F(Timing, ToleratesDamagedFieldsInFieldCodedH264) {
  std::string stream =
      make_nal_unit(0x67, "01001101 00000000 00011110 1 1 011 010 0 1 1 0 0 1 0 0") +
      make_nal_unit(0x68, "1100 111 000 111 000");
  for (int field_index = 0; field_index < 40; ++field_index) {
    const bool is_idr = field_index == 0;
    std::string bits = "1 0001000 1" + std::bitset<4>(field_index / 2).to_string() +
                       (field_index % 2 == 0 ? "10" : "11") + (is_idr ? "100" : "0") +
                       "1 000011010";
    std::erase(bits, ' ');
    bits.resize((bits.size() + 7) / 8 * 8, '0');
    for (int sample = 0; sample < (field_index == 21 ? 9 : 384); ++sample) bits += "10000000";
    stream += make_nal_unit(is_idr ? 0x65 : 0x61, bits);
  }
  // An unpaired field makes the packet count exceed twice the frame count.
  const auto frames = read_bytes(stream + make_nal_unit(0x61, "1 0001000 0001111"), {.fps = 25});
  EXPECT_NEAR(frames.size(), 20, 1);
  EXPECT_THAT(observer.warnings, ElementsAre(HasSubstr("damaged")));
}

}  // namespace
}  // namespace kinema
