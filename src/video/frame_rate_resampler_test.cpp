#include "video/frame_rate_resampler.h"

#include <algorithm>

#include "core/property.h"
#include "video/testing.h"

namespace kinema {
namespace {

std::vector<double> make_uniform_times(double fps, int frame_count, bool round_to_milliseconds) {
  std::vector<double> times(frame_count);
  for (int index = 0; index < frame_count; ++index) {
    times[index] = round_to_milliseconds ? std::round(1000 * index / fps) / 1000 : index / fps;
  }
  return times;
}

/// Returns the source frame index of each resampled frame.
std::vector<int> select_frame_indices(const std::vector<double>& times, double rate) {
  const std::vector<int> counts = count_resampled_frames(times, rate);
  std::vector<int> frames;
  for (int index = 0; index < std::ssize(counts); ++index) {
    frames.insert(frames.end(), counts[index], index);
  }
  return frames;
}

std::vector<double> make_irregular_times(std::uint64_t seed) {
  Random random(seed);
  const int max_interval_milliseconds = 2 + static_cast<int>(random.sample_index(120));
  std::vector<double> times(60);
  for (int index = 1, milliseconds = 0; index < 60; ++index) {
    milliseconds += 1 + static_cast<int>(random.sample_index(max_interval_milliseconds));
    times[index] = milliseconds / 1000.0;
  }
  return times;
}

TEST(FrameRateResampler, RoundedAndExactTimestampsSelectSameFrames) {
  for (const double fps : {15, 24, 25, 30, 50, 60, 120}) {
    for (const double rate : {10.0, 12.0, 12.5, 15.0, 20.0, 25.0}) {
      EXPECT_EQ(select_frame_indices(make_uniform_times(fps, 601, true), rate),
                select_frame_indices(make_uniform_times(fps, 601, false), rate))
          << fps << " to " << rate;
    }
  }
}

TEST(FrameRateResampler, BreaksTiesConsistently) {
  EXPECT_THAT(select_frame_indices(make_uniform_times(25, 14, false), 10),
              testing::ElementsAre(0, 3, 5, 8, 10, 13));
}

TEST(FrameRateResampler, CorrectsSlowDriftWithoutJitter) {
  for (const bool rounded : {false, true}) {
    const auto frames = select_frame_indices(make_uniform_times(30000.0 / 1001, 3000, rounded), 15);
    std::vector<int> irregular_steps;
    for (std::size_t resampled_index = 1; resampled_index < frames.size(); ++resampled_index) {
      const int step = frames[resampled_index] - frames[resampled_index - 1];
      if (step != 2) irregular_steps.push_back(step);
    }
    EXPECT_THAT(irregular_steps, testing::ElementsAre(1, 1, 1));
  }
}

TEST(FrameRateResampler, RemovesDuplicatesOfUpsampledVideo) {
  for (const int fps : {24, 25}) {
    const auto frames = select_frame_indices(make_uniform_times(60, 600, true), fps);
    for (int resampled_index = 0; resampled_index < 10 * fps; ++resampled_index) {
      EXPECT_EQ(frames.at(resampled_index), std::lround(resampled_index * 60.0 / fps));
    }
  }
}

TEST(FrameRateResampler, HandlesShortInputsAndLongGaps) {
  EXPECT_THAT(count_resampled_frames({0}, 25), testing::ElementsAre(1));
  EXPECT_THAT(count_resampled_frames({0, 0.001, 7}, 0), testing::ElementsAre(1, 1, 1));
  EXPECT_THAT(count_resampled_frames({0, 0.1, 36000, 36000.1}, 10),
              testing::ElementsAre(1, 50, 50, 1));
}

TEST(FrameRateResampler, SelectsNearestSourceFrame) {
  EXPECT_TRUE(check_property([](std::uint64_t seed) {
    const auto times = make_irregular_times(seed);
    const double rate = 10 + 2.5 * (seed % 7);
    const auto frames = select_frame_indices(times, rate);
    RC_ASSERT(static_cast<double>(frames.size()) > times.back() * rate);
    for (int resampled_index = 0; resampled_index < std::ssize(frames); ++resampled_index) {
      const auto compute_distance = [&](double time) {
        return std::abs(time - resampled_index / rate);
      };
      RC_ASSERT(compute_distance(times[frames[resampled_index]]) <
                compute_distance(std::ranges::min(times, {}, compute_distance)) + 0.0023);
    }
  }));
}

TEST(FrameRateResampler, SkippingUnselectableFramesPreservesOutput) {
  EXPECT_TRUE(check_property([](std::uint64_t seed) {
    const auto times = make_irregular_times(seed);
    const double rate = 10 + 2.5 * (seed % 7);
    std::vector<double> retained_times;
    for (std::size_t index = 0; index < times.size(); ++index) {
      if (index == 0 || index + 2 >= times.size() ||
          FrameRateResampler(rate).can_select(times[index - 1], times[index], times[index + 1])) {
        retained_times.push_back(times[index]);
      }
    }
    const auto indices_from_all = select_frame_indices(times, rate);
    const auto indices_from_retained = select_frame_indices(retained_times, rate);
    RC_ASSERT(indices_from_all.size() == indices_from_retained.size());
    for (std::size_t resampled_index = 0; resampled_index < indices_from_all.size();
         ++resampled_index) {
      RC_ASSERT(times[indices_from_all[resampled_index]] ==
                retained_times[indices_from_retained[resampled_index]]);
    }
  }));
}

}  // namespace
}  // namespace kinema
