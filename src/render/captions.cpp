#include "render/captions.h"

#include <fmt/format.h>

#include <cmath>

namespace kinema::overlay {
namespace {

constexpr Colour kCaptionBackground = Colour::from_rgb(0x10141C, 0.8F);
constexpr Colour kRegularTextColour = Colour::from_rgb(0xCFD6E0);
/// In multiples of Canvas::compute_unit_length().
constexpr float kMargin = 10;

std::string format_timestamp(double time) {
  const std::int64_t tenths = std::floor(10 * time + 0.01);
  const std::string seconds = fmt::format("{:02}.{}", tenths / 10 % 60, tenths % 10);
  const std::int64_t minutes = tenths / 600;
  return minutes < 60 ? fmt::format("{}:{}", minutes, seconds)
                      : fmt::format("{}:{:02}:{}", minutes / 60, minutes % 60, seconds);
}

/// Returns the caption's height.
float draw_caption(Canvas& canvas, const Caption& caption, Point corner, float font_size,
                   TextRenderer& text_renderer) {
  const float height = std::round(1.7F * font_size);
  const float gap = 0.4F * font_size;
  float remaining_width = canvas.size().width - 2 * corner.x - height - gap;
  const auto render_text = [&](const std::string& text, bool bold) {
    if (text.empty()) return AlphaMask{};
    AlphaMask mask = text_renderer.render(text, font_size, bold, remaining_width - gap);
    remaining_width -= mask.size.width + gap;
    return mask;
  };
  // `name` is rendered last, so it is the part that is ellipsised in a narrow frame.
  const AlphaMask prefix = render_text(caption.prefix, false);
  const AlphaMask suffix = render_text(caption.suffix, false);
  const AlphaMask name = render_text(caption.name, true);

  const float width = canvas.size().width - 2 * corner.x - remaining_width;
  canvas.fill_box({corner.x, corner.y, width, height}, kCaptionBackground, height / 2);
  canvas.draw_disc({corner.x + height / 2 + 0.1F * font_size, corner.y + height / 2},
                   0.3F * font_size, caption.colour);
  float left = corner.x + height;
  for (const AlphaMask* mask : {&prefix, &name, &suffix}) {
    if (mask->opacities.empty()) continue;
    canvas.fill_mask(*mask, {left, corner.y + (height - mask->size.height) / 2},
                     mask == &name ? kWhite : kRegularTextColour);
    left += mask->size.width + gap;
  }
  return height;
}

void draw_timestamp(Canvas& canvas, double time, TextRenderer& text_renderer) {
  const float unit = canvas.compute_unit_length();
  const AlphaMask text =
      text_renderer.render(format_timestamp(time), 12 * unit, false, canvas.size().width);
  const float height = std::round(20 * unit);
  const float width = text.size.width + 0.8F * height;
  constexpr float kBottomMargin = 2 * kMargin;
  const Box background{canvas.size().width - kMargin * unit - width,
                       std::round(canvas.size().height - kBottomMargin * unit - height), width,
                       height};
  canvas.fill_box(background, kCaptionBackground, height / 2);
  canvas.fill_mask(
      text, {background.left + 0.4F * height, background.top + (height - text.size.height) / 2},
      kRegularTextColour);
}

}  // namespace

std::string format_integer_percent(double fraction) {
  return fmt::format("{:.0f}%", 100 * fraction);
}

void draw_captions(Canvas& canvas, std::span<const Caption> captions, double time,
                   TextRenderer& text_renderer) {
  const float unit = canvas.compute_unit_length();
  Point corner{std::round(kMargin * unit), std::round(kMargin * unit)};
  for (const Caption& caption : captions) {
    const float font_size = (caption.prefix.empty() ? 20 : 14) * unit;
    corner.y +=
        draw_caption(canvas, caption, corner, font_size, text_renderer) + std::round(5 * unit);
  }
  draw_timestamp(canvas, time, text_renderer);
}

}  // namespace kinema::overlay
