#include <numbers>

#include "core/testing.h"
#include "study/detectors/scores.h"
#include "study/detectors/views.h"
#include "study/detectors/warp.h"

namespace kinema::detectors {
namespace {

TEST(Boxes, OverlapIsIntersectionOverUnion) {
  const Box box{10, 10, 10, 6, 6};
  EXPECT_FLOAT_EQ(compute_box_iou(box, box), 1);
  EXPECT_FLOAT_EQ(compute_box_iou(box, {16, 10, 10, 6, 6}), 1.0F / 3);
  EXPECT_FLOAT_EQ(compute_box_iou(box, {16, 16, 16, 6, 6}), 1.0F / 15);
  EXPECT_FLOAT_EQ(compute_box_iou(box, {11, 10, 10, 12, 6}), 1.0F / 4);
  EXPECT_FLOAT_EQ(compute_box_iou(box, {30, 30, 10, 6, 6}), 0);
}

TEST(Boxes, MaxOverlapsMatchBruteForce) {
  Random random(1);
  const auto sample_uniform = [&](double low, double high) {
    return static_cast<float>(random.sample_uniform(low, high));
  };
  for (int trial = 0; trial < 50; ++trial) {
    Boxes lists[2];
    for (Boxes& boxes : lists) {
      boxes.resize(random.sample_index(12));
      for (Box& box : boxes)
        box = {sample_uniform(0, 20), sample_uniform(0, 20), sample_uniform(0, 90),
               sample_uniform(3, 12), sample_uniform(1, 20)};
      std::ranges::sort(boxes, {}, &Box::time);
    }
    std::vector<float> expected;
    for (const int side : {0, 1}) {
      for (const Box& box : lists[side]) {
        float& best = expected.emplace_back();
        for (const Box& other : lists[1 - side]) best = std::max(best, compute_box_iou(box, other));
      }
    }
    EXPECT_THAT(compute_max_overlaps(lists[0], lists[1]),
                testing::Pointwise(testing::FloatNear(1e-6), expected));
  }
}

TEST(Warp, InverseRestoresPositionAndSizeOfBlobNearCorner) {
  const Size size{100, 68};
  const Image blob = generate_image(size, [](int x, int y) {
    return std::exp(-std::pow(std::hypot(x + 0.5 - 85, y + 0.5 - 14) / 3, 2) / 2);
  });
  for (const Warp& warp :
       {Warp(), Warp::make_rotation(-60), Warp::make_rotation(15), Warp::make_shear(0.6, 0.6),
        Warp::make_shear(0, 0.4), Warp::make_subsampling(3)}) {
    const Image warped = warp.apply(blob);
    Box moments;
    float mass = 0;
    for (int y = 0; y < warped.height(); ++y) {
      for (int x = 0; x < warped.width(); ++x) {
        mass += warped.row(y)[x];
        moments.x += warped.row(y)[x] * (x + 0.5F);
        moments.y += warped.row(y)[x] * (y + 0.5F);
      }
    }
    const Box restored =
        warp.apply_inverse({moments.x / mass, moments.y / mass, 0, std::sqrt(mass)}, size);
    EXPECT_NEAR(restored.x, 85, 0.05);
    EXPECT_NEAR(restored.y, 14, 0.05);
    EXPECT_NEAR(restored.radius, 3 * std::sqrt(2 * std::numbers::pi), 0.05);
  }
}

TEST(DistanceRatios, DivideNearestBySecondNearestDistance) {
  const float points[] = {0, 1, 4, 9};
  const MatrixView matrix{points, 4, 1, 1};
  EXPECT_THAT(compute_distance_ratios(matrix, matrix.slice_rows(1, 2)),
              testing::Pointwise(testing::FloatEq(), {1.0F / 4, 0.0F, 0.0F, 5.0F / 8}));
  EXPECT_THAT(compute_distance_ratios(matrix.slice_rows(0, 2), matrix.slice_rows(1, 1)),
              testing::ElementsAre(INFINITY, 0));
  EXPECT_THAT(compute_distance_ratios(matrix.slice_rows(0, 1), matrix.slice_rows(0, 0)),
              testing::ElementsAre(INFINITY));
}

TEST(PassRateCounter, WeightsNonEmptyScalesEqually) {
  PassRateCounter counter(3);
  EXPECT_EQ(counter.compute_pass_rate(), std::nullopt);
  for (const bool passed : {true, false, false, false}) counter.add(0, passed);
  counter.add(2, true);
  EXPECT_EQ(counter.compute_pass_rate(), (0.25 + 1) / 2);
}

}  // namespace
}  // namespace kinema::detectors
