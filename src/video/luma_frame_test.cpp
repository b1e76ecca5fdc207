#include "video/luma_frame.h"

#include "core/testing.h"

namespace kinema {
namespace {

TEST(LumaFrame, LevelsMapBlackToZeroAndWhiteToOne) {
  const std::uint8_t pixels[] = {16, 235};
  const Image image = render_region({{pixels, {2, 1}, 2}, nullptr, kLimitedRange}, {}, {2, 1});
  EXPECT_NEAR(image.row(0)[0], 0, 1e-6);
  EXPECT_NEAR(image.row(0)[1], 1, 1e-6);
}

TEST(LumaFrame, RendersTopFieldAtCorrectOffset) {
  // The top field is a ramp, and the other is white.
  std::vector<std::uint8_t> column(32, 255);
  for (int y = 0; y < 32; y += 2) column[y] = 4 * y;
  const LumaFrame frame({column.data(), {1, 32}, 1}, nullptr, {}, {.interlaced = true});
  const Image image = render_region(frame, {}, {1, 32});
  for (int y = 0; y < 31; ++y) EXPECT_NEAR(image.row(y)[0], 4 * y, 1e-3);
}

TEST(LumaFrame, RejectsEmptyFrame) {
  EXPECT_THAT([] { LumaFrame({nullptr, {0, 4}, 0}, nullptr); }, throws_error_with("0x4"));
}

TEST(WorkingSize, PreservesAspectRatioAndArea) {
  EXPECT_EQ(compute_working_size({320, 240}, 160 * 120), (Size{160, 120}));
  EXPECT_EQ(compute_working_size({1080, 1920}, 160 * 120), (Size{104, 184}));
  EXPECT_EQ(compute_working_size({16384, 1}, 160 * 120), (Size{1200, 16}));
  EXPECT_EQ(compute_working_size({4, 3}, 1), (Size{16, 16}));
}

}  // namespace
}  // namespace kinema
