#include "video/image_series.h"

#include <sstream>

#include "core/testing.h"

namespace kinema {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;

/// Returns a PNG file name for each of the space-separated `stems`.
std::vector<std::string> make_names(const std::string& stems) {
  std::vector<std::string> names;
  std::istringstream stream(stems);
  for (std::string stem; stream >> stem;) names.push_back(stem + ".png");
  return names;
}

ImageSeries sort_stems(const std::string& stems) {
  return sort_image_series("images", make_names(stems));
}

TEST(ImageSeries, SortsOneSeriesInTimeOrder) {
  for (const char* stems :
       {"7", "9 10 11", "cam2_9 cam2_10", "0.04 0.1 0.12 1 1.04", "shot1.8 shot1.9 shot1.10",
        "1700000000.12 1700000000.2 1700000000.245", "1_walk 2_walk 3_run 4_run",
        "2024-05-01_12-30-59_920 2024-05-01_12-30-59_960 2024-05-01_12-31-00_000",
        "12.30.59.960 12.31.00.000 12.31.00.040", "1700000000_9 1700000000_10 1700000001_0"}) {
    EXPECT_EQ(sort_stems(stems).names, make_names(stems));
  }
}

TEST(ImageSeries, RejectsSeveralSeries) {
  for (const char* stems :
       {"left1 left2 right1 right2", "1_left 1_right 2_left 2_right", "cam1_1 cam1_2 cam2_1 cam2_2",
        "frame01_cam01 frame01_cam02 frame02_cam01 frame02_cam02", "1_10 1_11 2_10 2_11",
        "000001_0 000001_1 000002_0 000002_1", "1 1_mask 2 2_mask",
        "day1_a1 day1_a3 day1_b2 day1_b4", "10_a 11_b 20_a 21_b 30_a 31_b 40_a 41_b",
        "cam1_100.5 cam1_100.6 cam2_100.52 cam2_100.62"}) {
    EXPECT_THAT([&] { sort_stems(stems); }, throws_error_with("several image sequences")) << stems;
  }
  EXPECT_THAT(sort_stems("1 2 3 background1").ignored_names, ElementsAre("background1.png"));
}

TEST(ImageSeries, CounterGivesPositionsOfMissingFrames) {
  EXPECT_THAT(sort_stems("5 6 9 10").positions, ElementsAre(0, 1, 4, 5));
  EXPECT_THAT(sort_stems("0 10 20 50").positions, ElementsAre(0, 1, 2, 5));
  EXPECT_THAT(sort_stems("0 33 67 100").positions, IsEmpty());
  EXPECT_THAT(sort_stems("123058 123059 123100 123101").positions, IsEmpty());
}

TEST(ImageSeries, ParsesTimestamps) {
  for (const char* stems : {"1700000000.9 1700000000.95", "1700000000900 1700000000950",
                            "1700000000900000000 1700000000950000000", "3.1 3.15 4"})
    EXPECT_THAT(sort_stems(stems).timestamps.at(1), DoubleNear(0.05, 1e-6)) << stems;
}

}  // namespace
}  // namespace kinema
