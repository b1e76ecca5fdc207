#include "motion/zoom.h"

#include "motion/testing.h"

namespace kinema {
namespace {

/// Two frames that differ by noise, and within each of `boxes`.
std::vector<Image> make_changing_frames(const std::vector<Region>& boxes) {
  Random random(1);
  std::vector<Image> frames;
  for (const double intensity_offset : {0.0, 0.2}) {
    frames.push_back(generate_image({160, 120}, [&](int x, int y) {
      const bool is_inside = std::ranges::any_of(boxes, [&](Region box) {
        return std::abs((x + 0.5) / 160 - box.left - box.width / 2) < box.width / 2 &&
               std::abs((y + 0.5) / 120 - box.top - box.height / 2) < box.height / 2;
      });
      return sample_texture(x, y) + (is_inside ? intensity_offset : 0) +
             random.sample_normal() / 255;
    }));
  }
  return frames;
}

bool contains_region(Region view, Region box) {
  return view.left <= box.left && view.left + view.width >= box.left + box.width - 1e-9 &&
         view.top <= box.top && view.top + view.height >= box.top + box.height - 1e-9;
}

TEST(AutoZoom, KeepsFullViewForNoiseLargeActorAndDistantActors) {
  EXPECT_EQ(AutoZoom(4, 0.5).update_view(make_changing_frames({}), 0.5), Region());
  EXPECT_EQ(AutoZoom(4, 0.5).update_view(make_changing_frames({{0.4, 0.2, 0.2, 0.6}}), 0.5),
            Region());
  EXPECT_EQ(AutoZoom(4, 0.5).update_view(
                make_changing_frames({{0.05, 0.4, 0.05, 0.1}, {0.9, 0.4, 0.05, 0.1}}), 0.5),
            Region());
}

TEST(AutoZoom, TracksSmallActorWithFewViewChanges) {
  AutoZoom zoom(4, 0.5);
  Region previous_view;
  int view_change_count = 0;
  for (int step = 0; step <= 38; ++step) {
    const Region actor_region{step * 0.025, 0.6, 0.05, 0.1};
    const Region view = zoom.update_view(make_changing_frames({actor_region}), 0.5);
    EXPECT_EQ(view.width, 0.25);
    EXPECT_TRUE(contains_region(view, actor_region) && contains_region({}, view));
    view_change_count += view != std::exchange(previous_view, view) ? 1 : 0;
  }
  EXPECT_LT(view_change_count, 13);
}

TEST(AutoZoom, ZoomsOutImmediatelyAndInGradually) {
  AutoZoom zoom(4, 0.5);
  const std::vector<Image> small_motion_frames = make_changing_frames({{0.4, 0.3, 0.05, 0.1}});
  EXPECT_EQ(zoom.update_view(small_motion_frames, 0.5).width, 0.25);
  EXPECT_EQ(zoom.update_view(make_changing_frames({{0.4, 0.2, 0.2, 0.6}}), 0.5), Region());
  EXPECT_EQ(zoom.update_view(small_motion_frames, 2), Region());
  EXPECT_EQ(zoom.update_view(small_motion_frames, 30).width, 0.25);
}

TEST(AutoZoom, ResetsAfterSceneCut) {
  AutoZoom zoom(4, 0.5);
  EXPECT_EQ(zoom.update_view(make_changing_frames({{0.4, 0.2, 0.2, 0.6}}), 0.5), Region());
  EXPECT_EQ(zoom.update_view(make_changing_frames({Region()}), 0.5), Region());
  EXPECT_EQ(zoom.update_view(make_changing_frames({{0.4, 0.3, 0.05, 0.1}}), 0.5).width, 0.25);
}

}  // namespace
}  // namespace kinema
