#include "core/random.h"
#include "features/testing.h"

namespace kinema {
namespace {

std::ptrdiff_t count_moving_tubes(const Scene& scene, bool verify = true) {
  const FeatureOptions options(
      Settings::parse(std::string("[tiles]\nticks = 1\n[sampler.grid]\n[channel.one]\n"
                                  "[flow]\nlevels = 3\nverify = ") +
                      (verify ? "true" : "false")));
  const TubeBlock block = find_scene_tubes(options, scene, 25);
  return std::ranges::count_if(block.tubes[0], &Tube::is_moving);
}

TEST(MotionVerifier, KeepsMovingObject) {
  const Scene scene = make_moving_disc({30, 32}, {1, 0.5});
  EXPECT_GT(count_moving_tubes(scene), 0.9 * count_moving_tubes(scene, false));
}

TEST(MotionVerifier, KeepsSmallObjectThatReversesInEveryFrame) {
  const Scene scene = [](double x, double y, int frame) {
    const double dx = x - 48 - 1.5 * (frame % 2);
    return 0.5 * sample_texture(x, y) + 0.5 * std::exp(-(dx * dx + (y - 32) * (y - 32)) / 12);
  };
  EXPECT_GT(count_moving_tubes(scene), 20);
}

TEST(MotionVerifier, RejectsBlinkingLight) {
  const Scene scene = [](double x, double y, int frame) {
    return frame % 4 < 2 && std::hypot(x - 48, y - 32) < 9 ? 1 : sample_texture(x, y);
  };
  ASSERT_GT(count_moving_tubes(scene, false), 0);
  EXPECT_EQ(count_moving_tubes(scene), 0);
}

TEST(MotionVerifier, RejectsFlicker) {
  const Scene scene = [](double x, double y, int frame) {
    return sample_texture(x, y) * (1 + 0.4 * std::sin(frame) * x / 96);
  };
  EXPECT_EQ(count_moving_tubes(scene), 0);
}

TEST(MotionVerifier, RejectsChangingOverlay) {
  const Scene scene = [](double x, double y, int frame) {
    if (x < 20 || x > 60 || y < 20 || y > 34) return sample_texture(x, y);
    const int block_index = static_cast<int>(x / 2) * 64 + static_cast<int>(y / 2);
    return static_cast<double>(hash_with_seed(frame, block_index) % 2);
  };
  ASSERT_GT(count_moving_tubes(scene, false), 0);
  EXPECT_EQ(count_moving_tubes(scene), 0);
}

}  // namespace
}  // namespace kinema
