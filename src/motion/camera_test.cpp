#include "motion/camera.h"

#include "core/testing.h"

namespace kinema {
namespace {

TEST(Camera, RecoversZoomAndPanDespiteForegroundMotion) {
  const auto compute_actor_flow = [](int x, int y) {
    return x > 50 && x < 110 && y > 20 && y < 110 ? 3 : 0;
  };
  const VectorField flow{
      generate_image(
          {160, 120},
          [&](int x, int y) { return 1 + 0.01 * x - 0.002 * y + compute_actor_flow(x, y); }),
      generate_image({160, 120}, [&](int x, int y) {
        return -2 + 0.002 * x + 0.01 * y - compute_actor_flow(x, y);
      })};
  const CameraMotion camera = fit_camera_motion(flow);
  EXPECT_NEAR(camera.x.constant, 1, 0.01);
  EXPECT_NEAR(camera.x.per_column, 0.01, 1e-4);
  EXPECT_NEAR(camera.x.per_row, -0.002, 1e-4);
  EXPECT_NEAR(camera.y.constant, -2, 0.01);
  EXPECT_NEAR(camera.y.per_column, 0.002, 1e-4);
  EXPECT_NEAR(camera.y.per_row, 0.01, 1e-4);
}

TEST(Camera, ZeroFlowYieldsZeroCameraMotion) {
  const CameraMotion camera = fit_camera_motion({Image({16, 16}), Image({16, 16})});
  EXPECT_EQ(camera.x.constant, 0);
  EXPECT_EQ(camera.y.per_row, 0);
}

}  // namespace
}  // namespace kinema
