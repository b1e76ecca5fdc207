#include "cli/text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/numbers.h"
#include "cli/progress.h"
#include "cli/table.h"

namespace kinema::cli {
namespace {

TEST(Text, EscapesControlCharactersAndInvalidUtf8) {
  EXPECT_EQ(escape_text("café 歩く"), "café 歩く");
  EXPECT_EQ(escape_text("a\x1b[2J\r\n"), R"(a\x1b[2J\x0d\x0a)");
  EXPECT_EQ(escape_text("\xc2\x9b|\xe2\x80\xa8|\xff|\xe6\xad"),
            R"(\xc2\x9b|\xe2\x80\xa8|\xff|\xe6\xad)");
  EXPECT_EQ(escape_multiline_text("a\n\a"), "a\n\\x07");
}

TEST(Text, TruncatesMiddleByDisplayWidth) {
  EXPECT_EQ(truncate_middle("abcdefgh", 8), "abcdefgh");
  EXPECT_EQ(truncate_middle("abcdefgh", 5), "ab…gh");
  EXPECT_EQ(truncate_middle("一二三四五六", 7), "一…六");
}

TEST(Text, QuotesForAShellOnlyWhereNeeded) {
  EXPECT_EQ(quote_for_shell("../clips/a-1"), "../clips/a-1");
  EXPECT_EQ(quote_for_shell("Ann's clips"), R"('Ann'\''s clips')");
}

TEST(TextTable, AlignsWideAndCombiningCharacters) {
  TextTable table("lr");
  table.add_row({"歩く", "1"});
  table.add_row({"e\xcc\x81", "22"});
  EXPECT_EQ(table.to_string(), "歩く   1\ne\xcc\x81     22\n");
  EXPECT_EQ(table.compute_width(), 8);
}

TEST(Progress, FormatsRateAndRemainingTimeWithinWidth) {
  const Progress progress{"Describing many clips", 8, 2, 9000};
  EXPECT_EQ(progress.format_line(30, 79),
            "Describing many clips [###.........]  25%  300 frames/s  1:30 left");
  for (std::size_t width = 0; width < 100; ++width) {
    EXPECT_LE(get_display_width(progress.format_line(30, width)), width);
  }
}

TEST(Numbers, ParseSizeRequiresUnit) {
  EXPECT_EQ(parse_size("2.5GB"), 2'500'000'000);
  EXPECT_EQ(parse_size("500 m"), 500'000'000);
  EXPECT_EQ(parse_size("1KiB"), 1024);
  for (const char* text : {"", "10", "GB", "-1GB", "nanGB", "1GX", "1e30GB"}) {
    EXPECT_THROW(parse_size(text), Error) << text;
  }
}

}  // namespace
}  // namespace kinema::cli
