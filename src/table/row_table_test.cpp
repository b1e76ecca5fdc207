#include "table/row_table.h"

#include "core/testing.h"

namespace kinema {
namespace {

TEST(RowTable, MemoryAndFileStorageReturnEqualValues) {
  Matrix expected(300, 1001);
  for (const std::size_t memory_limit : {RowTable::kDefaultMemoryLimit, std::size_t{0}}) {
    RowTable table(expected.rows(), expected.cols(), memory_limit);
    for (const std::size_t row : {299, 0, 17}) {
      for (std::size_t c = 0; c < expected.cols(); ++c) expected(row, c) = row + c / 7.0F;
      table.set_row(row, expected.row(row));
    }
    const RowTable moved = std::move(table);
    EXPECT_EQ(Matrix(moved.view()), expected);
    moved.release_pages();
    EXPECT_EQ(Matrix(moved.view()), expected);
  }
}

TEST(RowTable, ConstructorRejectsSizeOverDiskCapacity) {
  EXPECT_THAT([] { RowTable(std::size_t{1} << 40, 1 << 18); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("TMPDIR")));
}

}  // namespace
}  // namespace kinema
