#include "motion/exposure.h"

#include <vector>

#include "core/random.h"
#include "motion/testing.h"

namespace kinema {
namespace {

/// Two frames of a horizontal ramp from `low` to `high`, with a lamp in one corner if `has_lamp`.
std::vector<Image> make_ramp_frames(double low, double high, bool has_lamp = false) {
  std::vector<Image> frames;
  frames.reserve(2);
  for (int index = 0; index < 2; ++index) {
    frames.push_back(generate_image({64, 48}, [&](int x, int y) {
      return has_lamp && x < 8 && y < 8 ? 1 : low + (high - low) * x / 63;
    }));
  }
  return frames;
}

TEST(AutoExposure, LeavesWellExposedFramesUnchanged) {
  std::vector<Image> frames = make_ramp_frames(0.2, 0.7);
  AutoExposure().update_curve(frames, 0.5).apply(frames[0]);
  EXPECT_EQ(compute_max_abs_difference(frames[0], frames[1]), 0);
}

TEST(AutoExposure, RestoresContrastOfDarkAndHazyFrames) {
  for (const auto& [low, has_lamp] : {std::pair(0.0, false), {0.0, true}, {0.6, false}}) {
    std::vector<Image> frames = make_ramp_frames(low, low + 0.07, has_lamp);
    AutoExposure().update_curve(frames, 0.5).apply(frames[0]);
    EXPECT_NEAR(frames[0].row(20)[63] - frames[0].row(20)[0], 0.55, 0.15) << low << has_lamp;
  }
}

TEST(AutoExposure, RaisesGainSlowlyUnlessLightingChanges) {
  AutoExposure exposure;
  exposure.update_curve(make_ramp_frames(0.2, 0.8), 0.5);
  EXPECT_NEAR(exposure.update_curve(make_ramp_frames(0.48, 0.52), 0.5).gain, 1.09, 0.01);
  EXPECT_GT(exposure.update_curve(make_ramp_frames(0, 0.04), 0.5).gain, 5);
  EXPECT_EQ(exposure.update_curve(make_ramp_frames(0.2, 0.8), 0.5).gain, 1);
}

TEST(AutoExposure, LimitsAmplifiedNoise) {
  Random random(1);
  std::vector<Image> frames;
  frames.reserve(2);
  for (int index = 0; index < 2; ++index) {
    frames.push_back(
        generate_image({64, 48}, [&](int, int) { return 0.03 + 0.012 * random.sample_normal(); }));
  }
  EXPECT_NEAR(AutoExposure().update_curve(frames, 0.5).gain, 2, 0.4);
}

}  // namespace
}  // namespace kinema
