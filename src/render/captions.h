#pragma once

#include <span>
#include <string>

#include "render/text_renderer.h"

namespace kinema::overlay {

/// A line of text, preceded by a dot in `colour`.
struct Caption {
  Colour colour;
  /// Regular-weight text before and after the bold `name`. Any of the three may be empty.
  std::string prefix;
  std::string name;
  std::string suffix;
};

/// Formats `fraction` as, for example, "97%".
std::string format_integer_percent(double fraction);

/// Stacks `captions` in the top left corner, and draws the timestamp `time` in the bottom right.
void draw_captions(Canvas& canvas, std::span<const Caption> captions, double time,
                   TextRenderer& text_renderer);

}  // namespace kinema::overlay
