#include "core/settings.h"

#include "core/testing.h"

namespace kinema {
namespace {

TEST(Settings, WritesReadDefaultsToDocument) {
  Settings settings = Settings::parse("[flow]\niterations = 5");
  EXPECT_EQ(settings.get_table("flow").get_int("iterations", 25, {1, 99}), 5);
  EXPECT_EQ(settings.get_table("flow").get_double("smoothness", 0.1, {0, 1}), 0.1);

  Settings reparsed = Settings::parse(settings.to_toml());
  EXPECT_EQ(reparsed.get_table("flow").get_double("smoothness", 0.7, {0, 1}), 0.1);
}

TEST(Settings, AssignmentAcceptsTomlOrUnquotedString) {
  Settings settings = Settings::parse("");
  settings.apply_assignment("flow.method=horn-schunck");
  settings.apply_assignment("flow.levels=3");
  EXPECT_EQ(settings.get_table("flow").get_choice_index("method", "dis", {"dis", "horn-schunck"}),
            1U);
  EXPECT_EQ(settings.get_table("flow").get_int("levels", 1, {1, 9}), 3);
  EXPECT_THAT([&] { settings.apply_assignment("flow.levels"); }, throws_error_with("KEY=VALUE"));
}

TEST(Settings, CreatesNestedTableOnlyByTableAssignment) {
  Settings settings = Settings::parse("[channel.hog]");
  EXPECT_THAT([&] { settings.apply_assignment("channel.hgo.space=3"); },
              throws_error_with("no table channel.hgo", "are: hog"));
  settings.apply_assignment("channel.hof={space=3}");
  EXPECT_THAT(settings.get_table("channel").list_keys(), testing::ElementsAre("hof", "hog"));
}

TEST(Settings, ErrorsNameTheKeyItsValueAndTheRule) {
  Settings flow = Settings::parse("[flow]\nlevels = 0\nmethod = 'x'\nweight = nan", "mine.toml")
                      .get_table("flow");
  EXPECT_THAT(([&] {
                flow.get_int("levels", 1, {1, 9});
              }),
              throws_error_with("mine.toml", "flow.levels is 0", "from 1 to 9"));
  EXPECT_THAT(([&] {
                flow.get_choice_index("method", "a", {"a", "b"});
              }),
              throws_error_with("\"x\"", "a, b"));
  EXPECT_THAT(([&] {
                flow.get_double("weight", 0, {0, 1});
              }),
              throws_error_with("flow.weight is nan"));
  EXPECT_THAT([&] { flow.get_table("levels"); }, throws_error_with("must be a table"));
  EXPECT_THAT([] { Settings::parse("a = 1\nb = ", "mine.toml"); },
              throws_error_with("mine.toml, line 2"));
}

TEST(Settings, UnknownKeyErrorListsValidKeys) {
  Settings settings = Settings::parse("[flow]\nlevles = 2");
  settings.get_table("flow").get_int("levels", 1, {1, 9});
  EXPECT_THAT([&] { settings.reject_unread_keys(); },
              throws_error_with("flow.levles", "are: levels"));
}

TEST(Settings, LimitsNestingDepthButNotArrayLength) {
  const auto repeat_string = [](std::string_view fragment, int repeat_count) {
    std::string text;
    while (repeat_count-- > 0) text += fragment;
    return text;
  };
  EXPECT_TRUE(Settings::parse("a = [" + repeat_string("0.5, -1.5e-3 ,", 5000) + "]").has_key("a"));
  EXPECT_TRUE(Settings::parse(repeat_string("a.", 32) + "b = 1").has_key("a"));
  EXPECT_THAT([&] { Settings::parse(repeat_string("a.", 33) + "b = 1"); },
              throws_error_with("32 deep"));
  EXPECT_THAT([&] { Settings::parse(repeat_string("1.", 100000) + "1 = 1"); },
              throws_error_with("dots"));
}

}  // namespace
}  // namespace kinema
