#include "render/text_renderer.h"

#include <fmt/format.h>
#include <pango/pangocairo.h>

#include <algorithm>
#include <cmath>

#include "core/throw_error.h"
#include "kinema/text.h"

namespace kinema::overlay {
namespace {

AlphaMask rasterise_layout(PangoLayout* layout) {
  PangoRectangle extent;
  pango_layout_get_pixel_extents(layout, nullptr, &extent);
  AlphaMask mask{{std::max(extent.width, 1), std::max(extent.height, 1)}, 0, {}};
  mask.stride = cairo_format_stride_for_width(CAIRO_FORMAT_A8, mask.size.width);
  mask.opacities.resize(mask.stride * mask.size.height);

  cairo_surface_t* surface = cairo_image_surface_create_for_data(
      mask.opacities.data(), CAIRO_FORMAT_A8, mask.size.width, mask.size.height, mask.stride);
  cairo_t* context = cairo_create(surface);
  cairo_move_to(context, -extent.x, -extent.y);  // Right-to-left text is right-aligned.
  pango_cairo_show_layout(context, layout);
  cairo_destroy(context);
  cairo_surface_destroy(surface);
  return mask;
}

}  // namespace

void TextRenderer::GObjectDeleter::operator()(void* object) const { g_object_unref(object); }

TextRenderer::TextRenderer(Observer& observer) : observer_(observer) {
  // Pango's default font map is per thread, and successive frames run on different threads.
  const std::unique_ptr<PangoFontMap, GObjectDeleter> font_map(pango_cairo_font_map_new());
  const std::unique_ptr<PangoContext, GObjectDeleter> context(
      pango_font_map_create_context(font_map.get()));
  layout_.reset(pango_layout_new(context.get()));
  pango_layout_set_ellipsize(layout_.get(), PANGO_ELLIPSIZE_END);
  pango_layout_set_text(layout_.get(), "0", -1);
  if (pango_layout_get_unknown_glyphs_count(layout_.get()) > 0) {
    throw_error(
        ErrorCode::kIo,
        "no font is installed, so no text can be drawn; Debian's fonts-dejavu-core has one");
  }
}

AlphaMask TextRenderer::render(std::string_view text, float font_size, bool bold, float max_width) {
  PangoFontDescription* font = pango_font_description_from_string(bold ? "Sans Bold" : "Sans");
  pango_font_description_set_absolute_size(font, std::round(font_size) * PANGO_SCALE);
  pango_layout_set_font_description(layout_.get(), font);
  pango_font_description_free(font);

  constexpr std::size_t kMaxColumns = 200;  // Wider than any output frame.
  const std::string display_text = truncate_middle(escape_text(text), kMaxColumns);
  pango_layout_set_text(layout_.get(), display_text.c_str(), -1);
  pango_layout_set_width(layout_.get(), pango_units_from_double(std::max(max_width, 1.F)));
  if (pango_layout_get_unknown_glyphs_count(layout_.get()) > 0 &&
      warned_texts_.insert(display_text).second) {
    observer_.warn(
        fmt::format("no installed font has all the characters of \"{}\", so some are drawn as "
                    "boxes; Noto's fonts cover most scripts",
                    display_text));
  }
  return rasterise_layout(layout_.get());
}

}  // namespace kinema::overlay
