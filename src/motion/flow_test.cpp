#include "motion/flow.h"

#include "motion/frame_pair.h"
#include "motion/testing.h"

namespace kinema {
namespace {

Image make_shifted_texture(double dx, double dy) {
  return generate_image({160, 120}, [&](int x, int y) { return sample_texture(x - dx, y - dy); });
}

/// The mean distance of `field` from (u, v), excluding a margin.
double compute_endpoint_error(const VectorField& field, double u, double v) {
  const int margin = field.x.width() / 10;
  double sum = 0;
  int pixel_count = 0;
  for (int y = margin; y < field.x.height() - margin; ++y) {
    for (int x = margin; x < field.x.width() - margin; ++x, ++pixel_count) {
      sum += std::hypot(field.x.row(y)[x] - u, field.y.row(y)[x] - v);
    }
  }
  return sum / pixel_count;
}

double measure_shift_error(std::string_view toml, double dx, double dy) {
  const FlowOptions options(Settings::parse(toml));
  FramePair pair(options, 0.5, make_shifted_texture(0, 0));
  pair.push_frame(make_shifted_texture(dx, dy), kVelocitySeconds);
  return compute_endpoint_error(pair.get_velocity(0), dx, dy);
}

TEST(Flow, EveryMethodRecoversSmallShift) {
  EXPECT_LT(measure_shift_error("iterations = 100", 0.7, -0.4), 0.1);
  EXPECT_LT(measure_shift_error("method = 'dis'", 0.7, -0.4), 0.1);
  EXPECT_LT(measure_shift_error("method = 'farneback'", 0.7, -0.4), 0.1);
}

TEST(Flow, LargeDisplacementRequiresPyramid) {
  EXPECT_GT(measure_shift_error("levels = 1", 8, 5), 2);
  EXPECT_LT(measure_shift_error("levels = 4\niterations = 5", 8, 5), 0.15);
  EXPECT_LT(measure_shift_error("levels = 4\niterations = 5\nfinest_level = 1", 8, 5), 0.3);
}

TEST(FramePair, VelocityIsPerUnitOfTimeAndInEachLevelsPixels) {
  const FlowOptions options(Settings::parse("levels = 3"));
  FramePair pair(options, 0.5, make_shifted_texture(0, 0));
  pair.push_frame(make_shifted_texture(9, 9), 1);  // The flow of this pair is never requested.
  pair.push_frame(make_shifted_texture(11, 9), 2 * kVelocitySeconds);
  EXPECT_LT(compute_endpoint_error(pair.get_velocity(0), 1, 0), 0.05);
  EXPECT_LT(compute_endpoint_error(pair.get_velocity(1), 0.5, 0), 0.05);
  EXPECT_EQ(pair.get_previous_frame(1).size(), (Size{80, 60}));
}

TEST(FramePair, MotionOnBlankBackgroundIsNotCameraMotion) {
  const auto make_square_image = [](int left) {
    return generate_image(
        {160, 120}, [=](int x, int y) { return x >= left && x < left + 20 && y >= 50 && y < 70; });
  };
  const FlowOptions options(Settings::parse("levels = 4\nremove_camera = true"));
  FramePair pair(options, 0.5, make_square_image(70));
  pair.push_frame(make_square_image(72), kVelocitySeconds);
  EXPECT_NEAR(pair.get_velocity(0).x.row(60)[70], 2, 0.2);
  EXPECT_NEAR(pair.get_velocity(0).x.row(60)[30], 0, 0.01);
}

TEST(FramePair, SubtractsAndReportsCameraPan) {
  const FlowOptions options(Settings::parse("levels = 3\nremove_camera = true"));
  FramePair pair(options, 0.5, make_shifted_texture(0, 0));
  pair.push_frame(make_shifted_texture(2, -1), kVelocitySeconds);
  EXPECT_LT(compute_endpoint_error(pair.get_velocity(0), 0, 0), 0.05);
  EXPECT_NEAR(pair.get_camera_motion().x.constant, 2, 0.05);
  EXPECT_NEAR(pair.get_camera_motion().y.constant, -1, 0.05);
}

}  // namespace
}  // namespace kinema
