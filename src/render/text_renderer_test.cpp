#include "render/text_renderer.h"

#include <numeric>

#include "core/testing.h"

namespace kinema::overlay {
namespace {

class TextRendererTest : public testing::Test {
 protected:
  AlphaMask render_text(std::string_view text) {
    return text_renderer.render(text, 20, false, 300);
  }
  static int count_opaque_pixels(const AlphaMask& mask) {
    return std::accumulate(mask.opacities.begin(), mask.opacities.end(), 0) / 255;
  }

  WarningRecorder observer;
  TextRenderer text_renderer{observer};
};

TEST_F(TextRendererTest, RendersNonLatinGlyphs) {
  for (const char* word : {"бег", "άλμα", "ריצה", "مشي"}) {
    EXPECT_GT(count_opaque_pixels(render_text(word)), 40) << word;
    EXPECT_NE(render_text(word).opacities, render_text("???").opacities) << word;
    EXPECT_NE(render_text(word).opacities, render_text("????").opacities) << word;
  }
  EXPECT_THAT(observer.warnings, testing::IsEmpty());
}

TEST_F(TextRendererTest, WarnsOnceForMissingGlyph) {
  for (int iteration = 0; iteration < 3; ++iteration) render_text("a\U000E1234");
  EXPECT_THAT(observer.warnings, testing::ElementsAre(testing::HasSubstr("no installed font")));
}

TEST_F(TextRendererTest, RendersOneLineWithinMaxWidth) {
  const int height = render_text("a").size.height;
  for (const std::string& text : {std::string("two\nlines"), std::string("\xFF\xFE"),
                                  std::string("<b>&</b>"), std::string(5000, 'w')}) {
    EXPECT_EQ(render_text(text).size.height, height);
    EXPECT_LE(render_text(text).size.width, 300);
    EXPECT_GT(count_opaque_pixels(render_text(text)), 40);
  }
}

}  // namespace
}  // namespace kinema::overlay
