#include <array>
#include <cmath>

#include "render/layer.h"

namespace kinema::overlay {
namespace {

/// `velocity` is in pixels per second. The length is proportional to the square root of the speed,
/// so both slow and fast motion are visible.
void draw_arrow(Canvas& canvas, Point tail, Point velocity) {
  const float unit = canvas.compute_unit_length();
  const float speed = std::hypot(velocity.x, velocity.y);
  constexpr float kMinSpeed = 14;
  const float opacity = std::min(speed / (kMinSpeed * unit) - 1, 1.F);
  if (!(opacity > 0)) return;
  const float length = 1.1F * std::sqrt(speed * unit);
  const Point displacement{velocity.x * length / speed, velocity.y * length / speed};
  const Point tip{tail.x + displacement.x, tail.y + displacement.y};
  const float head_fraction = std::min(4.5F * unit / length, 0.5F);
  const auto compute_head_corner = [&](float side) {
    return Point{tip.x - head_fraction * (displacement.x + side * displacement.y),
                 tip.y - head_fraction * (displacement.y - side * displacement.x)};
  };
  const std::array outline{tail, tip, compute_head_corner(0.55F), tip, compute_head_corner(-0.55F)};
  canvas.draw_polyline(outline, 3 * unit, kBlack.scale_opacity(0.45F * opacity));
  canvas.draw_polyline(outline, 1.5F * unit,
                       compute_direction_colour(displacement).scale_opacity(opacity));
}

/// Marks the corners of the zoom region `view`.
void draw_view_corners(Canvas& canvas, Region view) {
  if (view == Region{}) return;
  const auto [left, top, width, height] = canvas.to_pixel_box(view);
  const float bracket_length = std::min(width, height) / 8;
  for (const int is_right : {0, 1}) {
    for (const int is_bottom : {0, 1}) {
      const Point corner{left + is_right * width, top + is_bottom * height};
      const std::array bracket{
          Point{corner.x + (is_right ? -bracket_length : bracket_length), corner.y}, corner,
          Point{corner.x, corner.y + (is_bottom ? -bracket_length : bracket_length)}};
      canvas.draw_polyline(bracket, 3 * canvas.compute_unit_length(), kBlack.scale_opacity(0.3F));
      canvas.draw_polyline(bracket, 1.5F * canvas.compute_unit_length(),
                           kWhite.scale_opacity(0.9F));
    }
  }
}

class FlowLayer final : public Layer {
 public:
  FlowLayer(const RenderInput& input, const Recipe& recipe)
      : step_reader_(input, recipe.stages(), /*find_tubes=*/false),
        step_(step_reader_.read_step()) {}

  void draw(OverlayFrame& frame) override {
    while (step_ && step_->start_seconds + step_->duration_seconds <= frame.time)
      step_ = step_reader_.read_step();
    if (!step_) return;
    Canvas& canvas = frame.canvas;
    draw_view_corners(canvas, step_->view);

    // The grid is in frame coordinates, so it does not move with the zoom region.
    const Box roi_box = canvas.to_pixel_box({});
    const float spacing = 14 * canvas.compute_unit_length();
    for (float y = spacing / 2; y < roi_box.height; y += spacing) {
      for (float x = spacing / 2; x < roi_box.width; x += spacing) {
        draw_flow_vector(canvas, {x / roi_box.width, y / roi_box.height}, frame.time);
      }
    }
  }

 private:
  void draw_flow_vector(Canvas& canvas, Point normalised, double time) const {
    const Point position = step_->map_from_frame(0, normalised);
    const Size size = step_->levels[0].size;
    if (position.x < 0 || position.y < 0 || position.x >= size.width || position.y >= size.height)
      return;
    const Point displacement = step_->compute_residual_displacement(0, position);
    const auto extrapolate_position = [&](double seconds) {
      const auto step_count = static_cast<float>(seconds / step_->duration_seconds);
      return canvas.to_pixel_point(step_->map_to_frame(
          0, {position.x + step_count * displacement.x, position.y + step_count * displacement.y}));
    };
    // Flow vectors start at the step's first frame, so the tail is extrapolated to `time`.
    const Point tail = extrapolate_position(time - step_->start_seconds);
    const Point next_position = extrapolate_position(time - step_->start_seconds + 1);
    draw_arrow(canvas, tail, {next_position.x - tail.x, next_position.y - tail.y});
  }

  AnalysisReader step_reader_;
  std::shared_ptr<const PooledStep> step_;
};

}  // namespace

std::unique_ptr<Layer> make_flow_layer(const RenderInput& input, const Recipe& recipe) {
  return std::make_unique<FlowLayer>(input, recipe);
}

}  // namespace kinema::overlay
