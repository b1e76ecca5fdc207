#pragma once

#include <memory>
#include <span>

#include "features/motion_map.h"
#include "video/colour_reader.h"

using cairo_t = struct _cairo;

namespace kinema::overlay {

/// RGBA components, each from 0 to 1.
struct Colour {
  float red = 0;
  float green = 0;
  float blue = 0;
  float opacity = 1;

  static constexpr Colour from_rgb(std::uint32_t rgb, float opacity = 1) {
    return {(rgb >> 16) / 255.F, (rgb >> 8 & 255) / 255.F, (rgb & 255) / 255.F, opacity};
  }
  constexpr Colour scale_opacity(float factor) const {
    return {red, green, blue, opacity * factor};
  }
};

inline constexpr Colour kWhite = Colour::from_rgb(0xFFFFFF);
inline constexpr Colour kBlack = Colour::from_rgb(0x000000);

/// Interpolates the evenly spaced colour stops of `ramp` at `position`, from 0 to 1.
Colour interpolate_ramp(std::span<const Colour> ramp, float position);
/// Maps the direction of `displacement` to a hue.
Colour compute_direction_colour(Point displacement);

/// A rectangle in pixels.
struct Box {
  float left = 0;
  float top = 0;
  float width = 0;
  float height = 0;
};

/// An 8-bit opacity per pixel. Rows are `stride` bytes apart.
struct AlphaMask {
  Size size;
  int stride = 0;
  std::vector<std::uint8_t> opacities;
};

/// A drawing surface for one frame. Coordinates and lengths are in pixels.
class Canvas {
 public:
  /// `roi` is the region of interest.
  Canvas(const RgbImage& source_image, Region roi);

  Size size() const { return size_; }
  /// Returns the unit of marker sizes, which is one pixel in a 640 by 480 frame.
  float compute_unit_length() const;
  /// Converts fractions of the region of interest to pixels.
  Point to_pixel_point(Point normalised) const;
  Box to_pixel_box(Region normalised) const;

  void draw_polyline(std::span<const Point> points, float width, Colour colour);
  void draw_ring(Point centre, float radius, float width, Colour colour);
  void draw_disc(Point centre, float radius, Colour colour);
  void fill_box(Box box, Colour colour, float corner_radius = 0);
  void fill_mask(const AlphaMask& alpha_mask, Point corner, Colour colour);
  /// Resizes `values` to `box`. Each value times `gain` is a position on `ramp`.
  void draw_heatmap(const Image& values, float gain, Box box, std::span<const Colour> ramp);
  /// Darkens the pixels outside the region of interest.
  void dim_outside_roi();

  RgbImage to_image() const;

 private:
  struct ContextDeleter {
    void operator()(cairo_t* context) const;
  };
  void set_source_colour(Colour colour);

  Size size_;
  Region roi_;
  std::vector<std::uint32_t> pixels_;
  std::unique_ptr<cairo_t, ContextDeleter> context_;
};

}  // namespace kinema::overlay
