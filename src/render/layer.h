#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kinema/events.h"
#include "kinema/model.h"
#include "render/captions.h"
#include "render/render_input.h"

namespace kinema::overlay {

/// One frame and the captions that the layers have added to it.
struct OverlayFrame {
  Canvas canvas;
  /// The timestamp in seconds, and the number of output frames that show this frame.
  double time;
  int repeat_count;
  /// Drawn after all layers, in reverse order of insertion.
  std::vector<Caption> captions{};
};

/// Draws one overlay. `draw` is called with frames in timestamp order.
class Layer {
 public:
  virtual ~Layer() = default;
  virtual void draw(OverlayFrame& frame) = 0;
};

// The recipes and models must outlive the layers.

std::unique_ptr<Layer> make_energy_layer(const RenderInput& input, const Recipe& recipe);
std::unique_ptr<Layer> make_flow_layer(const RenderInput& input, const Recipe& recipe);
std::unique_ptr<Layer> make_points_layer(const RenderInput& input, const Recipe& recipe);
std::unique_ptr<Layer> make_tracks_layer(const RenderInput& input, const Recipe& recipe);

/// The result of scanning the rendered interval.
struct DetectedEvents {
  TimeInterval interval;
  /// Sorted by start time, and clipped to `interval`.
  std::vector<Event> events;
};
DetectedEvents detect_events(const RenderInput& input, const Model& model);
std::unique_ptr<Layer> make_labels_layer(DetectedEvents detections, const Model& model);

class ExplanationStore;
/// `with_scores` adds the probability to each caption, for use without the labels layer.
std::unique_ptr<Layer> make_evidence_layer(const RenderInput& input, const Model& model,
                                           ExplanationStore explanations, bool with_scores);

}  // namespace kinema::overlay
