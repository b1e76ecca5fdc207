#include "dataset/testing.h"
#include "kinema/clip_list.h"

namespace kinema {
namespace {

using testing::ElementsAre;

class Labels : public testing::Test {
 protected:
  std::vector<std::string> load_classes(const std::string& first, const std::string& second,
                                        const DatasetOptions& options = {}) {
    return directory
        .load_manifest(fmt::format("path,label\na.mp4,{}\nb.mp4,{}\n", first, second), options)
        .classes;
  }

  TestDatasetDirectory directory = {"a.mp4", "b.mp4"};
};

TEST_F(Labels, TwoSpellingsOfOneNameAreRejected) {
  for (const char* other : {"head_dip", "head  dip", "Head-Dip.", "headdip", "head\u00A0dip",
                            "ｈｅａｄ dip", "head\u200D dip"}) {
    EXPECT_THAT([&] { load_classes("head dip", other); },
                throws_error_with("csv:3", "'head dip'", other));
  }
  for (const auto& [first, second] :
       {std::pair("1.5", "15"), {"-1", "1"}, {"?", "!"}, {"si", "sí"}})
    EXPECT_EQ(load_classes(first, second).size(), 2) << first;
}

TEST_F(Labels, ControlCharactersAndLongLabelsAreRejected) {
  for (const char* label : {"a\x1B[31m", "a\tb", "a\u0085b"})
    EXPECT_THAT([&] { load_classes("run", label); },
                throws_error_with("csv:3", "control character"));
  EXPECT_EQ(load_classes("run", std::string(1000, 'x')).size(), 2);
  EXPECT_THAT([&] { load_classes("run", std::string(1001, 'x')); },
              throws_error_with("the limit is 1000"));
}

TEST_F(Labels, ReservedNamesAreNeverOrdinaryClasses) {
  EXPECT_THAT(TestDatasetDirectory({"Background/a.mp4", "run/b.mp4"}).load().classes,
              ElementsAre("background", "run"));
  for (const char* video : {"Coded/a.mp4", "unobserved/a.mp4"})
    EXPECT_THAT(
        [&] {
          TestDatasetDirectory({video, "run/b.mp4"}).load();
        },
        throws_error_with("reserved name"));
  Clip clip;
  clip.labels = {"coded"};
  EXPECT_THAT([&] { make_dataset({clip}); }, throws_error_with("'coded' is reserved"));
}

TEST_F(Labels, AreMergedBeforeSpellingIsChecked) {
  EXPECT_THAT(load_classes("Run", "run", {.label_map = {{"Run", "run"}}}), ElementsAre("run"));
  EXPECT_THAT(load_classes("Run", "run", {.ignored_labels = {"run"}}), ElementsAre("Run"));
  EXPECT_THAT(
      [&] {
        load_classes("a", "b", {.label_map = {{"c", "a"}}});
      },
      throws_parameter_error("merge", "'c'", "'a', 'b'"));
  EXPECT_THAT([&] { load_classes("a", "b", {.ignored_labels = {"c"}}); },
              throws_parameter_error("ignore", "'c'"));
}

}  // namespace
}  // namespace kinema
