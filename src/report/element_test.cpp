#include "report/element.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/property.h"
#include "report/components.h"
#include "report/gallery.h"

namespace kinema::report {
namespace {

TEST(Element, EscapesTextAndAttributes) {
  EXPECT_EQ(Element("p", "a").set_attribute("title", "\"><b>").add("</p>&amp;\n\xff").to_html(),
            R"(<p class="a" title="&quot;&gt;&lt;b&gt;">&lt;/p&gt;&amp;amp;\x0a\xff</p>)");
  EXPECT_EQ(Element("pre").add_lines("a\n<").to_html(), "<pre>a\n&lt;</pre>");
  EXPECT_EQ(Element().add(Element("img").set_attribute("width", 1.5)).to_html(),
            R"(<img width="1.5">)");
}

TEST(Element, ArbitraryTextCannotInjectMarkup) {
  EXPECT_TRUE(check_property([](const std::string& text) {
    const std::string html =
        Element("p").set_attribute("title", text).add(text).add_lines(text).to_html();
    for (const char delimiter : {'<', '>', '"'})
      RC_ASSERT(std::ranges::count(html, delimiter) == 2);
  }));
}

TEST(Components, FormatDurationCarriesIntoNextUnit) {
  EXPECT_EQ(format_duration(12.34), "12.3 s");
  EXPECT_EQ(format_duration(59.97), "1:00.0");
  EXPECT_EQ(format_duration(245.2), "4:05.2");
  EXPECT_EQ(format_duration(3599.99), "1:00:00");
  EXPECT_EQ(format_duration(90061), "25:01:01");
}

TEST(Gallery, SelectsRoundRobinAndPreservesOrder) {
  const auto get_tens_digit = [](int item) { return item / 10; };
  const std::vector items{11, 12, 13, 21, 14, 31, 22};
  EXPECT_EQ(select_round_robin(items, 3, get_tens_digit), (std::vector{11, 21, 31}));
  EXPECT_EQ(select_round_robin(items, 5, get_tens_digit), (std::vector{11, 12, 21, 31, 22}));
  EXPECT_EQ(select_round_robin(items, 9, get_tens_digit), items);
}

}  // namespace
}  // namespace kinema::report
