#include <cmath>

#include "render/layer.h"
#include "scan/block_scan.h"

namespace kinema::overlay {
namespace {

/// Collects final events, clipped to the interval of `detections`.
class EventCollector final : public ScanListener {
 public:
  explicit EventCollector(DetectedEvents& detections) : detections_(detections) {}

  void event(const Event& detected) override {
    Event clipped = detected;
    clipped.start = std::max(clipped.start, detections_.interval.start);
    clipped.end = std::min(clipped.end, detections_.interval.end);
    if (clipped.status == Event::Status::kFinal && clipped.end > clipped.start)
      detections_.events.push_back(clipped);
  }

 private:
  DetectedEvents& detections_;
};

constexpr Colour kClassColours[] = {
    Colour::from_rgb(0x4CC3FF), Colour::from_rgb(0x7BE06B), Colour::from_rgb(0xFF7AB8),
    Colour::from_rgb(0xFFE04D), Colour::from_rgb(0xB494FF), Colour::from_rgb(0x35E0C8),
    Colour::from_rgb(0xFF6B5E), Colour::from_rgb(0x9FE8FF), Colour::from_rgb(0x5B84FF),
    Colour::from_rgb(0xC9A66B), Colour::from_rgb(0xC6F03C), Colour::from_rgb(0xE25CFF)};

class LabelsLayer final : public Layer {
 public:
  LabelsLayer(DetectedEvents detections, const Model& model) : detections_(std::move(detections)) {
    const std::vector<std::string>& class_names = model.behaviours();
    std::vector<double> lane_end_times;
    for (const Event& event : detections_.events) {
      const auto class_index = std::ranges::find(class_names, event.label) - class_names.begin();
      const std::size_t lane_index =
          std::ranges::find_if(lane_end_times,
                               [&](double end) { return end <= event.start + 1e-6; }) -
          lane_end_times.begin();
      lane_end_times.resize(std::max(lane_end_times.size(), lane_index + 1));
      lane_end_times[lane_index] = event.end;
      styles_.push_back({kClassColours[class_index % std::size(kClassColours)], lane_index});
    }
    lane_count_ = lane_end_times.size();
  }

  void draw(OverlayFrame& frame) override {
    // The first output frame may have a timestamp just before the interval's start.
    const double time = std::max(frame.time, detections_.interval.start);
    bool has_event = false;
    for (std::size_t index = 0; index < styles_.size(); ++index) {
      const Event& event = detections_.events[index];
      if (time < event.start || time >= event.end) continue;
      frame.captions.push_back(
          {styles_[index].colour, "", event.label, format_integer_percent(event.score)});
      has_event = true;
    }
    if (!has_event) frame.captions.push_back({kWhite.scale_opacity(0.4F), "no event", "", ""});
    draw_timeline(frame.canvas, time);
  }

 private:
  struct EventStyle {
    Colour colour;
    /// Overlapping events are assigned different lanes of the timeline.
    std::size_t lane_index;
  };

  void draw_timeline(Canvas& canvas, double time) const {
    const float unit = canvas.compute_unit_length();
    const float height = std::round(12 * unit);
    const Box timeline_box{0, canvas.size().height - height, 1.F * canvas.size().width, height};
    const auto compute_x = [&](double seconds) -> float {
      const auto [start, end] = detections_.interval;
      return timeline_box.width * (seconds - start) / (end - start);
    };
    canvas.fill_box(timeline_box, Colour::from_rgb(0x10141C));
    const float border = std::round(2 * unit);
    for (std::size_t index = 0; index < styles_.size(); ++index) {
      const Event& event = detections_.events[index];
      const float lane_height = (height - 2 * border) / lane_count_;
      canvas.fill_box(
          {compute_x(event.start),
           timeline_box.top + border + lane_height * styles_[index].lane_index,
           std::max(compute_x(event.end) - compute_x(event.start) - unit, 1.F), lane_height},
          styles_[index].colour, border);
    }
    canvas.fill_box({compute_x(time) - 2.5F * unit, timeline_box.top, 5 * unit, height}, kBlack);
    canvas.fill_box({compute_x(time) - 1.5F * unit, timeline_box.top, 3 * unit, height}, kWhite);
  }

  DetectedEvents detections_;
  /// One per event.
  std::vector<EventStyle> styles_;
  std::size_t lane_count_;
};

}  // namespace

DetectedEvents detect_events(const RenderInput& input, const Model& model) {
  DetectedEvents detections{input.interval, {}};
  EventCollector collector(detections);
  BlockScan block_scan(model.parts(), {}, collector);
  RenderInput scanned_input = input;
  if (const auto& encoder = model.parts().table_encoder) {
    const double context_seconds = encoder->grid().get_start_time(kMaxContextRadius);
    scanned_input.interval = {input.interval.start - context_seconds,
                              input.interval.end + context_seconds};
  }
  FrameChunkReader chunks = scanned_input.open_frame_chunks(model.recipe().stages());
  input.options.observer->begin("Scanning", 1);
  FrameLoop loop(BlockScan::get_loop_options(model.parts()),
                 [&](const AnalysedChunk& chunk) { return block_scan.add(chunk); });
  const double end = loop.read_all(chunks, *input.options.observer);
  detections.interval.end = std::min(detections.interval.end, end);
  std::ranges::stable_sort(detections.events, {}, &Event::start);
  return detections;
}

std::unique_ptr<Layer> make_labels_layer(DetectedEvents detections, const Model& model) {
  return std::make_unique<LabelsLayer>(std::move(detections), model);
}

}  // namespace kinema::overlay
