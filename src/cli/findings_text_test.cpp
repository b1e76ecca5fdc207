#include "cli/findings_text.h"

#include <gtest/gtest.h>

#include "cli/json.h"

namespace kinema::cli {
namespace {

Findings make_test_findings() {
  using enum ResultTable::Unit;
  Findings findings;
  findings.study = "precision";
  findings.title = "Title";
  findings.method = {"one two three four"};
  findings.headline["precision"] = {{"sinc", 0.75}};
  findings.skipped = {{"a\x1b.avi", "no mask"}};
  findings.tables = {{"summary",
                      "Summary",
                      "",
                      {{"name", "Name"}, {"share", "Share", kFraction}, {"rate", "Rate", kNumber}},
                      {{"sinc", 0.75, 12.345}, {"gabor", {}, 0.5}}}};
  return findings;
}

TEST(FindingsText, AlignsTablesWrapsSentencesAndListsSkippedClips) {
  const std::string text = format_findings(make_test_findings(), 13);
  EXPECT_TRUE(text.starts_with("Title\n\none two three\nfour\n\nLeft out 1 clip:\n")) << text;
  EXPECT_TRUE(text.ends_with(R"(.avi: no mask

Summary
Name   Share  Rate
sinc   75.0%  12.3
gabor      -   0.5
)")) << text;
  EXPECT_EQ(text.find('\x1b'), std::string::npos);
}

TEST(FindingsText, JsonHasTopLevelHeadlineAndKeyedRows) {
  const std::string line = format_json_line(make_test_findings());
  EXPECT_TRUE(line.starts_with(R"({"study":"precision","precision":{"sinc":0.75},)")) << line;
  EXPECT_NE(line.find(R"("summary":[{"name":"sinc","share":0.75,"rate":12.345},)"
                      R"({"name":"gabor","share":null,"rate":0.5}])"),
            std::string::npos)
      << line;
}

}  // namespace
}  // namespace kinema::cli
