#include "render/canvas.h"

#include <gtest/gtest.h>

#include <numbers>
#include <numeric>

namespace kinema::overlay {
namespace {

constexpr Size kCanvasSize{80, 60};

Canvas make_black_canvas() {
  return {{kCanvasSize, std::vector<std::uint8_t>(3 * kCanvasSize.area())}, {}};
}

double compute_white_area(const Canvas& canvas) {
  const RgbImage image = canvas.to_image();
  return std::reduce(image.pixels.begin(), image.pixels.end(), 0.0) / 3 / 255;
}

TEST(Canvas, RingsAndDiscsCoverTheirAreas) {
  using std::numbers::pi;
  Canvas ring_canvas = make_black_canvas();
  ring_canvas.draw_ring({40.3F, 30.6F}, 20, 4, kWhite);
  EXPECT_NEAR(compute_white_area(ring_canvas) / (2 * pi * 20 * 4), 1, 0.02);
  Canvas quarter_disc_canvas = make_black_canvas();
  quarter_disc_canvas.draw_disc({80, 0}, 30, kWhite);
  EXPECT_NEAR(compute_white_area(quarter_disc_canvas) / (pi * 30 * 30 / 4), 1, 0.02);
}

TEST(Canvas, RingOutsideCanvasChangesNoPixel) {
  Canvas canvas = make_black_canvas();
  canvas.draw_ring({-1e9F, 30}, 20, 4, kWhite);
  canvas.draw_ring({40, 30}, 500, 4, kWhite);
  EXPECT_EQ(compute_white_area(canvas), 0);
}

}  // namespace
}  // namespace kinema::overlay
