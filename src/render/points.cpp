#include <cmath>

#include "features/salient_detector.h"
#include "render/layer.h"
#include "render/plan.h"

namespace kinema::overlay {
namespace {

/// From the finest temporal scale to the coarsest.
constexpr Colour kTimeScaleRamp[] = {Colour::from_rgb(0xFFF04D), Colour::from_rgb(0xFF9A2E),
                                     Colour::from_rgb(0xFF4D9D)};
/// A point is drawn from this many seconds before its timestamp until this many after.
constexpr double kFadeSeconds = 0.1;

struct PointMarker {
  double time;
  Point centre;
  /// As a fraction of the width of the region of interest.
  float radius;
  Colour colour;
};

class PointsLayer final : public Layer {
 public:
  PointsLayer(const RenderInput& input, const Recipe& recipe)
      : tube_reader_(input, recipe.stages(), /*find_tubes=*/true) {
    for (auto& [index, name, settings] : find_samplers_by_type(recipe, "salient")) {
      samplers_.emplace_back(index,
                             SalientOptions(settings, recipe.stages().features.level_factor));
    }
  }

  void draw(OverlayFrame& frame) override {
    while (const std::optional<TubeBlock> block =
               tube_reader_.read_tubes_until(frame.time + kFadeSeconds)) {
      for (const auto& [index, options] : samplers_) {
        for (const Tube& tube : block->tubes[index])
          add_marker(block->history, tube, options.scale_space);
      }
    }
    std::erase_if(markers_, [&](const PointMarker& marker) {
      return marker.time + kFadeSeconds < frame.time;
    });
    Canvas& canvas = frame.canvas;
    for (const auto& [time, centre, radius, colour] : markers_) {
      const float opacity = 1 - std::pow((frame.time - time) / kFadeSeconds, 2);
      if (opacity <= 0) continue;
      const float radius_pixels = radius * canvas.to_pixel_box({}).width;
      canvas.draw_ring(canvas.to_pixel_point(centre), radius_pixels,
                       3.5F * canvas.compute_unit_length(), kBlack.scale_opacity(0.35F * opacity));
      canvas.draw_ring(canvas.to_pixel_point(centre), radius_pixels,
                       1.8F * canvas.compute_unit_length(), colour.scale_opacity(opacity));
    }
  }

 private:
  void add_marker(const StepHistory& history, const Tube& tube,
                  const ScaleSpaceOptions& scale_space_options) {
    const auto& [step_index, centre] = tube.path[tube.path.size() / 2];
    const PooledStep& step = history[step_index];
    const float radius =
        2 * scale_space_options.sigmas[tube.level] * step.view.width / step.levels[0].size.width;
    const float ramp_position =
        tube.time_scale / std::max(scale_space_options.taus.size() - 1.F, 1.F);
    markers_.push_back({step.start_seconds, step.map_to_frame(tube.level, centre), radius,
                        interpolate_ramp(kTimeScaleRamp, ramp_position)});
  }

  std::vector<std::pair<std::size_t, SalientOptions>> samplers_;
  AnalysisReader tube_reader_;
  std::vector<PointMarker> markers_;
};

}  // namespace

std::unique_ptr<Layer> make_points_layer(const RenderInput& input, const Recipe& recipe) {
  return std::make_unique<PointsLayer>(input, recipe);
}

}  // namespace kinema::overlay
