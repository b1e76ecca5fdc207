#include "features/testing.h"
#include "features/track_statistics.h"

namespace kinema {
namespace {

FeatureOptions make_trajectory_options(const std::string& flow_settings = "") {
  return FeatureOptions(Settings::parse(R"(
      tiles.ticks = 1
      sampler.tracks = {type = "trajectories", length = 15, stride = 5, gate = false}
      channel.shape.descriptor = "trajectory"
      [flow]
      levels = 2
      )" + flow_settings));
}

TEST(Trajectories, TrackDiscAndIgnoreStaticBackground) {
  const FeatureOptions options = make_trajectory_options();
  const TubeBlock block = find_scene_tubes(options, make_moving_disc({30, 24}, {1.2, 0.9}), 16);
  const Matrix shapes = compute_features(options, block).descriptors[0];
  int disc_track_count = 0;
  for (std::size_t row = 0; row < shapes.rows(); ++row) {
    const Tube& tube = block.tubes[0][row];
    const Point start = tube.path.front().centre;
    EXPECT_LT(std::hypot(start.x - 39, start.y - 31), 32);
    if (std::hypot(start.x - 30, start.y - 24) > 7) continue;
    ++disc_track_count;
    EXPECT_NEAR(tube.path.back().centre.x - start.x, 14 * 1.2, 2);
    EXPECT_NEAR(tube.path.back().centre.y - start.y, 14 * 0.9, 2);
    EXPECT_NEAR(compute_track_statistics(block.history, tube).length, 15 * 1.5, 2.5);
    EXPECT_NEAR(shapes(row, 14), 0.8 / 15, 0.01);
    EXPECT_NEAR(shapes(row, 15), 0.6 / 15, 0.01);
  }
  EXPECT_GE(disc_track_count, 4);
}

TEST(Trajectories, PanYieldsNoTracksAfterCameraCompensation) {
  const Scene pan = [](double x, double y, int frame) { return sample_texture(x - frame, y); };
  EXPECT_GT(find_scene_tubes(make_trajectory_options(), pan, 16).tubes[0].size(), 100U);
  EXPECT_THAT(find_scene_tubes(make_trajectory_options("remove_camera = true"), pan, 16).tubes[0],
              testing::IsEmpty());
}

}  // namespace
}  // namespace kinema
