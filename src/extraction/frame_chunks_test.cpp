#include "extraction/frame_chunks.h"

#include "extraction/testing.h"
#include "video/frame_rate_resampler.h"

namespace kinema {
namespace {

struct RunSummary {
  int resampled_frame_count = 0;
  FrameRun run;
  std::optional<Gap> preceding_gap;
};

/// Resamples frames at `times` to 25 frames per second, and chunks them.
std::vector<RunSummary> split_into_runs(const std::vector<double>& times) {
  const Recipe recipe = Recipe::load("default", {"video.rate=25"});
  const std::vector<std::uint8_t> pixels = draw_square_frame(0, 0);
  FrameChunker chunker("frames", recipe.stages());
  FrameRateResampler resampler(25);
  resampler.advance(0);
  for (std::int64_t index = 0; index < std::ssize(times); ++index) {
    const bool is_last = index + 1 == std::ssize(times);
    chunker.push({{{pixels.data(), {kSide, kSide}, kSide}, nullptr},
                  times[index],
                  is_last ? resampler.finish() : resampler.advance(times[index + 1]),
                  index});
  }
  chunker.end_run();
  std::vector<RunSummary> runs;
  while (const std::optional<DecodedChunk> chunk = chunker.pop_chunk()) {
    if (runs.empty() || runs.back().run.is_complete) runs.emplace_back();
    runs.back().resampled_frame_count += chunk->resampled_frame_count;
    runs.back().run = chunk->run;
    if (const auto gap = chunk->run.find_preceding_gap()) runs.back().preceding_gap = gap;
  }
  return runs;
}

/// One second of frames from 0, and one from `second_start`.
std::vector<double> make_times_with_pause(double second_start) {
  std::vector<double> times;
  for (const double start : {0.0, second_start}) {
    for (int frame = 0; frame < 25; ++frame) times.push_back(start + frame / 25.0);
  }
  return times;
}

TEST(FrameChunker, LongPauseEndsRunAndAddsNoFrames) {
  const std::vector<RunSummary> runs = split_into_runs(make_times_with_pause(86400));
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[0].resampled_frame_count, 24);
  EXPECT_EQ(runs[1].resampled_frame_count, 24);
  EXPECT_FALSE(runs[0].preceding_gap);
  EXPECT_THAT(runs[1].preceding_gap,
              testing::Optional(testing::FieldsAre(testing::DoubleNear(1, 1e-6), 86400)));
  EXPECT_NEAR(runs[1].run.end, 86401, 1e-6);
}

TEST(FrameChunker, ShortPauseIsResampled) {
  const std::vector<RunSummary> runs = split_into_runs(make_times_with_pause(5.92));
  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(runs[0].resampled_frame_count, 148 + 24);
}

}  // namespace
}  // namespace kinema
