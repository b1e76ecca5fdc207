#include "extraction/packed_block.h"

#include "core/testing.h"

namespace kinema {
namespace {

TEST(PackedBlock, RejectsNegativeHugeAndNanTimes) {
  const FeatureOptions features(Settings::parse("[sampler.s]\n[channel.c]"));
  const auto pack_and_unpack = [&](double location_time, double watermark_seconds,
                                   double cut_time) {
    const FeatureBlock block{{{{location_time, {}, {}, 0, 1}}},
                             {Matrix(1, features.channels[0].size())},
                             watermark_seconds,
                             {cut_time}};
    return unpack_block(features, pack_block(block));
  };
  EXPECT_EQ(pack_and_unpack(3, 2, 1).locations[0][0].time, 3);
  for (const double time : {-1.0, 1e300, double{NAN}}) {
    EXPECT_THAT([&] { pack_and_unpack(time, 2, 1); }, throws_error_with("malformed"));
    EXPECT_THAT([&] { pack_and_unpack(3, time, 1); }, throws_error_with("malformed"));
    EXPECT_THAT([&] { pack_and_unpack(3, 2, time); }, throws_error_with("malformed"));
  }
}

}  // namespace
}  // namespace kinema
