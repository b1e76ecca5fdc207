#include "table/packed_rows.h"

#include <array>

#include "core/random.h"
#include "core/testing.h"

namespace kinema {
namespace {

TEST(PackedRows, RoundTripErrorIsRelativeToEachSourceAndRow) {
  Random random(1);
  const TableLayout layout({3, 37});
  std::array values{Matrix(4, 3), Matrix(4, 37)};
  const std::array<double, 4> row_scales{0, 1e-3, 1, 500};
  for (Matrix& source : values) {
    for (std::size_t row = 0; row < source.rows(); ++row) {
      for (float& value : source.row(row))
        value = static_cast<float>(random.sample_uniform(-1, 1) * row_scales[row]);
    }
  }
  const std::array<StepStatus, 4> statuses{{{0, 1}, {7, 0}, {65535, 0}, {2, 0}}};
  const PackedRows rows = layout.pack_rows(statuses, values);
  ASSERT_EQ(layout.count_rows(rows), 4);
  for (std::size_t source = 0; source < values.size(); ++source) {
    const Matrix unpacked = layout.unpack_source(rows, source);
    for (std::size_t row = 0; row < 4; ++row) {
      EXPECT_EQ(layout.unpack_status(rows, row).moving_tube_count, statuses[row].moving_tube_count);
      for (std::size_t column = 0; column < unpacked.cols(); ++column)
        EXPECT_NEAR(unpacked(row, column), values[source](row, column), row_scales[row] / 250);
    }
  }
}

}  // namespace
}  // namespace kinema
