#include "dataset/seconds.h"

#include <fmt/format.h>

#include "core/testing.h"

namespace kinema {
namespace {

TEST(Seconds, AllTimeFormatsParseToIdenticalValue) {
  Random random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const std::size_t integer_seconds = random.sample_index(trial < 500 ? 200 : 20000);
    const std::size_t millis = random.sample_index(1000);
    const double expected = static_cast<double>(integer_seconds * 1000 + millis) / 1000;
    for (const std::string& text :
         {fmt::format("{}.{:03}", integer_seconds, millis),
          fmt::format("{},{:03}", integer_seconds, millis),
          fmt::format("{}:{:02}.{:03}", integer_seconds / 60, integer_seconds % 60, millis),
          fmt::format("{:02}:{:02}:{:02},{:03}", integer_seconds / 3600, integer_seconds / 60 % 60,
                      integer_seconds % 60, millis)}) {
      ASSERT_EQ(parse_seconds(text), expected) << text;
    }
  }
}

TEST(Seconds, RejectsInvalidTimes) {
  for (const char* text : {"", "-1", "nan", "inf", "1e999", "1:60", "1:-5", ":5", "1:", "1.5:10",
                           "0:01:23:12", "1,234.5", "12 frames", "1:23:00 AM"}) {
    EXPECT_EQ(parse_seconds(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace kinema
