#include "render/canvas.h"

#include <cairo.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "simd/resize.h"

namespace kinema::overlay {
namespace {

constexpr double kTwoPi = 2 * std::numbers::pi;

/// A colour with premultiplied alpha, for blending over packed RGB pixels.
class PremultipliedColour {
 public:
  PremultipliedColour() = default;
  explicit PremultipliedColour(Colour colour)
      : background_weight_(std::lround(256 * (1 - colour.opacity))) {
    for (const float component : {colour.red, colour.green, colour.blue}) {
      premultiplied_rgb_ =
          premultiplied_rgb_ << 8 |
          static_cast<std::uint32_t>(component * 255 * (256 - background_weight_) / 256);
    }
  }

  std::uint32_t blend_over(std::uint32_t pixel) const {
    const std::uint32_t red_and_blue = (pixel & 0xFF00FF) * background_weight_ >> 8 & 0xFF00FF;
    return (red_and_blue | ((pixel & 0xFF00) * background_weight_ >> 8 & 0xFF00)) +
           premultiplied_rgb_;
  }

 private:
  std::uint32_t background_weight_ = 256;
  std::uint32_t premultiplied_rgb_ = 0;
};

}  // namespace

Colour interpolate_ramp(std::span<const Colour> ramp, float position) {
  const float scaled_position = std::clamp(position, 0.F, 1.F) * (ramp.size() - 1);
  const std::size_t stop_index =
      std::min(static_cast<std::size_t>(scaled_position), ramp.size() - 2);
  const auto interpolate_component = [&](float Colour::*component) {
    return std::lerp(ramp[stop_index].*component, ramp[stop_index + 1].*component,
                     scaled_position - stop_index);
  };
  return {interpolate_component(&Colour::red), interpolate_component(&Colour::green),
          interpolate_component(&Colour::blue), interpolate_component(&Colour::opacity)};
}

Colour compute_direction_colour(Point displacement) {
  // Left, up, right, down, and left again.
  constexpr Colour kHueWheel[] = {Colour::from_rgb(0x22D3FF), Colour::from_rgb(0x6BFF4D),
                                  Colour::from_rgb(0xFFC21A), Colour::from_rgb(0xFF4DC4),
                                  Colour::from_rgb(0x22D3FF)};
  return interpolate_ramp(kHueWheel, std::atan2(displacement.y, displacement.x) / kTwoPi + 0.5);
}

void Canvas::ContextDeleter::operator()(cairo_t* context) const { cairo_destroy(context); }

Canvas::Canvas(const RgbImage& source_image, Region roi)
    : size_(source_image.size), roi_(roi), pixels_(size_.area()) {
  for (const std::uint8_t* source = source_image.pixels.data(); std::uint32_t & pixel : pixels_) {
    pixel = source[0] << 16 | source[1] << 8 | source[2];
    source += 3;
  }
  cairo_surface_t* surface = cairo_image_surface_create_for_data(
      reinterpret_cast<unsigned char*>(pixels_.data()), CAIRO_FORMAT_RGB24, size_.width,
      size_.height, 4 * size_.width);
  context_.reset(cairo_create(surface));
  cairo_surface_destroy(surface);
  if (cairo_status(context_.get()) != CAIRO_STATUS_SUCCESS) throw std::bad_alloc();
  cairo_set_line_cap(context_.get(), CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(context_.get(), CAIRO_LINE_JOIN_BEVEL);
}

float Canvas::compute_unit_length() const {
  // Markers scale sublinearly below 640 by 480, so they stay legible in small frames.
  const float scale = std::sqrt(size_.area() / (640.F * 480));
  return scale < 1 ? std::sqrt(scale) : scale;
}

Point Canvas::to_pixel_point(Point normalised) const {
  const Box corner = to_pixel_box({normalised.x, normalised.y});
  return {corner.left, corner.top};
}

Box Canvas::to_pixel_box(Region normalised) const {
  const auto [left, top, width, height] = roi_.map_subregion(normalised);
  return {static_cast<float>(left * size_.width), static_cast<float>(top * size_.height),
          static_cast<float>(width * size_.width), static_cast<float>(height * size_.height)};
}

void Canvas::set_source_colour(Colour colour) {
  cairo_set_source_rgba(context_.get(), colour.red, colour.green, colour.blue, colour.opacity);
}

void Canvas::draw_polyline(std::span<const Point> points, float width, Colour colour) {
  set_source_colour(colour);
  for (const auto [x, y] : points) cairo_line_to(context_.get(), x, y);
  cairo_set_line_width(context_.get(), width);
  cairo_stroke(context_.get());
}

/// Rasterised directly: a frame can have a thousand rings, and Cairo's stroking would dominate the
/// run time.
void Canvas::draw_ring(Point centre, float radius, float width, Colour colour) {
  constexpr int kCoverageLevelCount = 8;
  std::array<PremultipliedColour, kCoverageLevelCount + 1> palette;
  for (int level = 1; level <= kCoverageLevelCount; ++level)
    palette[level] = PremultipliedColour(colour.scale_opacity(1.F * level / kCoverageLevelCount));

  const float half_width = width / 2 + 0.5F;
  const auto compute_half_chord = [](float circle_radius, float distance) {
    return circle_radius > std::abs(distance)
               ? std::sqrt(circle_radius * circle_radius - distance * distance)
               : 0;
  };
  const auto clamp_pixel_range = [](float start, float end, int size) {
    return std::pair<int, int>(std::clamp<float>(std::round(start), 0, size),
                               std::clamp<float>(std::round(end), 0, size));
  };
  cairo_surface_flush(cairo_get_target(context_.get()));
  const auto [top, bottom] = clamp_pixel_range(centre.y - radius - half_width,
                                               centre.y + radius + half_width, size_.height);
  for (int y = top; y < bottom; ++y) {
    const float dy = y + 0.5F - centre.y;
    const float outer = compute_half_chord(radius + half_width, dy);
    const float inner = compute_half_chord(radius - half_width, dy);
    for (const auto& [left, right] :
         {clamp_pixel_range(centre.x - outer, centre.x - inner, size_.width),
          clamp_pixel_range(centre.x + inner, centre.x + outer, size_.width)}) {
      for (int x = left; x < right; ++x) {
        const float dx = x + 0.5F - centre.x;
        const float coverage = half_width - std::abs(std::sqrt(dx * dx + dy * dy) - radius);
        std::uint32_t& pixel = pixels_[y * size_.width + x];
        pixel =
            palette[std::lrint(std::clamp(coverage, 0.F, 1.F) * kCoverageLevelCount)].blend_over(
                pixel);
      }
    }
  }
  cairo_surface_mark_dirty(cairo_get_target(context_.get()));
}

void Canvas::draw_disc(Point centre, float radius, Colour colour) {
  draw_ring(centre, 0, 2 * radius, colour);
}

void Canvas::fill_box(Box box, Colour colour, float corner_radius) {
  set_source_colour(colour);
  const float radius = std::min({corner_radius, box.width / 2, box.height / 2});
  for (int corner = 0; corner < 4; ++corner) {
    cairo_arc(context_.get(), box.left + (corner % 3 == 0 ? box.width - radius : radius),
              box.top + (corner < 2 ? box.height - radius : radius), radius, corner * kTwoPi / 4,
              (corner + 1) * kTwoPi / 4);
  }
  cairo_fill(context_.get());
}

void Canvas::fill_mask(const AlphaMask& alpha_mask, Point corner, Colour colour) {
  set_source_colour(colour);
  cairo_surface_t* mask = cairo_image_surface_create_for_data(
      const_cast<std::uint8_t*>(alpha_mask.opacities.data()), CAIRO_FORMAT_A8,
      alpha_mask.size.width, alpha_mask.size.height, alpha_mask.stride);
  cairo_mask_surface(context_.get(), mask, std::round(corner.x), std::round(corner.y));
  cairo_surface_destroy(mask);
}

void Canvas::draw_heatmap(const Image& values, float gain, Box box, std::span<const Colour> ramp) {
  constexpr int kMaxLevel = 255;
  std::array<PremultipliedColour, kMaxLevel + 1> palette;
  for (int level = 0; level <= kMaxLevel; ++level)
    palette[level] = PremultipliedColour(interpolate_ramp(ramp, 1.F * level / kMaxLevel));

  const auto clamp_edge = [](float edge, int max_value) {
    return std::clamp<int>(std::lround(edge), 0, max_value);
  };
  const int left = clamp_edge(box.left, size_.width - 1);
  const int top = clamp_edge(box.top, size_.height - 1);
  Image levels({std::max(clamp_edge(box.left + box.width, size_.width) - left, 1),
                std::max(clamp_edge(box.top + box.height, size_.height) - top, 1)});
  simd::resize_image(values, {kMaxLevel * gain, 0}, levels);

  cairo_surface_flush(cairo_get_target(context_.get()));
  for (int y = 0; y < levels.height(); ++y) {
    std::uint32_t* row = &pixels_[(top + y) * size_.width + left];
    for (int x = 0; x < levels.width(); ++x) {
      const float level = levels.row(y)[x];
      if (level >= 1)
        row[x] = palette[static_cast<int>(std::min<float>(level, kMaxLevel))].blend_over(row[x]);
    }
  }
  cairo_surface_mark_dirty(cairo_get_target(context_.get()));
}

void Canvas::dim_outside_roi() {
  if (roi_ == Region{}) return;
  const auto [left, top, width, height] = to_pixel_box({});
  set_source_colour(kBlack.scale_opacity(0.5F));
  cairo_rectangle(context_.get(), 0, 0, size_.width, size_.height);
  cairo_rectangle(context_.get(), left + width, top, -width, height);  // Reversed winding.
  cairo_fill(context_.get());
}

RgbImage Canvas::to_image() const {
  cairo_surface_flush(cairo_get_target(context_.get()));
  RgbImage image{size_, std::vector<std::uint8_t>(3 * pixels_.size())};
  for (std::uint8_t* destination = image.pixels.data(); const std::uint32_t pixel : pixels_) {
    for (const int shift : {16, 8, 0}) *destination++ = pixel >> shift;
  }
  return image;
}

}  // namespace kinema::overlay
