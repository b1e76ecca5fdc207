#include "simd/patch_change.h"

#include "simd/testing.h"

namespace kinema::simd {
namespace {

/// A ramp of slope 0.01 along x and 0.02 along y.
Image make_ramp_image(double offset) {
  Image image =
      generate_image({32, 32}, [&](int x, int y) { return offset + 0.01 * x + 0.02 * y; });
  image.extend_edges(2);
  return image;
}

TEST(PatchChange, MatchesClosedFormOnDisplacedRamp) {
  // A displacement by (1, 1.5) changes each of the 128 sampled pixels by -0.04.
  const Image before = make_ramp_image(0.04);
  const Image after = make_ramp_image(0);
  run_on_all_targets([&] {
    const PatchChange change = measure_patch_change(before, after, 16, 16, 1, 1.5);
    EXPECT_NEAR(change.forward_error, 0, 1e-7);
    EXPECT_NEAR(change.static_error, 128 * 0.04 * 0.04 * 0.04, 1e-6);
    EXPECT_NEAR(change.backward_error, 128 * 0.04 * 0.08 * 0.08, 1e-5);
    EXPECT_NEAR(change.energy, 128 * 0.04 * 0.04, 1e-5);
    EXPECT_NEAR(change.signed_energy, -change.energy, 1e-5);
    EXPECT_NEAR(change.lighting_energy, change.energy, 1e-5);
  });
}

TEST(PatchChange, ReadsOnlyExtendedEdgesAtAnyDisplacement) {
  Image before = generate_image({16, 16}, [](int, int) { return 0.25; });
  Image after = generate_image({16, 16}, [](int, int) { return 0.5; });
  before.extend_edges(2);
  after.extend_edges(2);
  for (const int position : {0, 15}) {
    const PatchChange change = measure_patch_change(before, after, position, position, 900, -900);
    EXPECT_FLOAT_EQ(change.forward_error, 2);
    EXPECT_FLOAT_EQ(change.backward_error, 2);
  }
}

}  // namespace
}  // namespace kinema::simd
