#include "core/image.h"

#include <algorithm>

#include "core/testing.h"

namespace kinema {
namespace {

TEST(Image, IsZeroInitialisedInReusedBuffer) {
  for (int iteration = 0; iteration < 3; ++iteration) {
    Image image({5, 3});
    EXPECT_EQ(image.row(2)[4], 0);
    EXPECT_EQ(image.row(-1)[-1], 0);
    image.row(2)[4] = image.row(0)[0] = 1;
    image.extend_edges();
  }
}

TEST(Image, RowsAreAligned) {
  const Image image({17, 3});
  for (int y = 0; y < 3; ++y) EXPECT_EQ(reinterpret_cast<std::uintptr_t>(image.row(y)) % 64, 0U);
}

TEST(Image, CloneKeepsReplicatedEdgePixels) {
  const Image image = make_random_image({5, 3}, 1).clone();
  constexpr int kDepth = Image::kMarginRows;
  for (int y = -kDepth; y < 3 + kDepth; ++y) {
    for (int x = -kDepth; x < 5 + kDepth; ++x) {
      EXPECT_EQ(image.row(y)[x], image.row(std::clamp(y, 0, 2))[std::clamp(x, 0, 4)]);
    }
  }
}

}  // namespace
}  // namespace kinema
