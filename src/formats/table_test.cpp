#include "formats/table.h"

#include "core/property.h"
#include "core/testing.h"
#include "dataset/text.h"

namespace kinema {
namespace {

using testing::ElementsAre;

Table parse_test_table(std::string_view text) {
  const TemporaryDirectory directory;
  ErrorList errors("table.csv");
  const auto table =
      find_table(read_text(directory.write_file("table.csv", text)), {"a", "b"}, errors);
  errors.throw_if_any();
  if (!table) throw Error(ErrorCode::kInvalidDataset, "no header");
  return *table;
}

TEST(Table, CountsLinesAcrossPreambleBlankRowsAndQuotedNewlines) {
  const Table table =
      parse_test_table("\"A title, 5\" tall\r\n\r\nA;B\r\n\"x\r\ny\";1\r\n;\r\na;b\r\nz");
  ASSERT_EQ(table.rows.size(), 2);
  EXPECT_THAT(table.rows[0].cells, ElementsAre("x\ny", "1"));
  EXPECT_THAT(table.rows[1].cells, ElementsAre("z", ""));
  EXPECT_EQ(table.rows[0].line, 4);
  EXPECT_EQ(table.rows[1].line, 8);
}

TEST(Table, ReportsMalformedInput) {
  EXPECT_THAT([] { parse_test_table("a,c\n1,2\n"); }, throws_error_with("no header"));
  EXPECT_THAT([] { parse_test_table("a,b\n1,2,5\n3,\"4\n5,6\n"); },
              throws_error_with("table.csv:2: 3 cells", "table.csv:3: a quote"));
  EXPECT_THAT([] { parse_test_table("a,b\ncaf\xE9,1\n"); },
              throws_error_with("table.csv:2", "UTF-8"));
  EXPECT_THAT(
      [] {
        parse_test_table({"a\0,\0b\0", 6});
      },
      throws_error_with("table.csv:1", "UTF-8"));
}

TEST(Table, QuotedCellsRoundTrip) {
  EXPECT_TRUE(check_property([] {
    const auto cell =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("x,;\t \"\n")));
    const char separator = *rc::gen::elementOf(std::string(",;\t|"));
    std::string escaped;
    for (const char character : cell) escaped.append(character == '"' ? 2 : 1, character);
    const Table table = parse_test_table(fmt::format("a{0}b\n\"{1}\"{0}end\n", separator, escaped));
    RC_ASSERT(table.rows.size() == 1U);
    RC_ASSERT(table.rows[0].cells ==
              std::vector<std::string>({std::string(trim_whitespace(cell)), "end"}));
  }));
}

}  // namespace
}  // namespace kinema
