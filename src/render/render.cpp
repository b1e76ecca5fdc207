#include "kinema/render.h"

#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <cmath>

#include "core/threads.h"
#include "core/throw_error.h"
#include "kinema/output.h"
#include "render/explanations.h"
#include "render/layer.h"
#include "render/plan.h"
#include "video/writer.h"

namespace kinema {
namespace overlay {
namespace {

using Layers = std::vector<std::unique_ptr<Layer>>;

void validate_render_options(const RenderOptions& render_options) {
  if (!(render_options.start >= 0 && render_options.end > render_options.start)) {
    throw_error(ErrorCode::kInvalidArgument,
                "the interval from {} s to {} s must have start >= 0 and end > start",
                render_options.start, render_options.end);
  }
  for (const int side : {render_options.width, render_options.height}) {
    if (side != 0 && (side < kMinRenderedSide || side > kMaxRenderedSide)) {
      throw_error(ErrorCode::kInvalidArgument,
                  "the output width or height is {} pixels; it must be from {} to {}", side,
                  kMinRenderedSide, kMaxRenderedSide);
    }
  }
  if (render_options.rate != 0 &&
      !(render_options.rate >= 1 && render_options.rate <= kMaxRenderedRate)) {
    throw_error(ErrorCode::kInvalidArgument,
                "the output rate is {}; it must be from 1 to {} frames per second",
                render_options.rate, kMaxRenderedRate);
  }
}

Size compute_output_size(Size display_size, const RenderOptions& render_options,
                         bool is_gif_output) {
  if (render_options.width > 0 || render_options.height > 0) {
    return fit_size_within(display_size,
                           {render_options.width > 0 ? render_options.width : kMaxRenderedSide,
                            render_options.height > 0 ? render_options.height : kMaxRenderedSide});
  }
  const int side = is_gif_output
                       ? 480
                       : std::clamp(std::max(display_size.width, display_size.height), 640, 1280);
  return fit_size_within(display_size, {side, side});
}

double compute_output_rate(double source_rate, const RenderOptions& render_options,
                           bool is_gif_output) {
  constexpr double kMaxGifRate = 50;  // Browsers play faster GIFs at 10 fps.
  if (is_gif_output && render_options.rate > kMaxGifRate)
    throw_error(ErrorCode::kInvalidArgument,
                "the output rate of a GIF must be at most {} frames per second", kMaxGifRate);
  if (render_options.rate > 0) return render_options.rate;
  // Divides `source_rate` by an integer, so that frames stay evenly spaced.
  return std::max(source_rate / std::ceil(source_rate / (is_gif_output ? 15 : 60) - 0.01), 1.0);
}

Layers make_layers(const std::vector<PlannedLayer>& plan, const RenderInput& input,
                   const RenderOptions& render_options) {
  std::optional<DetectedEvents> detections;
  if (plan.back().overlay == Overlay::kLabels)
    detections = detect_events(input, *render_options.model);
  const auto make_layer = [&](const PlannedLayer& layer) {
    switch (layer.overlay) {
      case Overlay::kEnergy:
        return make_energy_layer(input, *layer.recipe);
      case Overlay::kFlow:
        return make_flow_layer(input, *layer.recipe);
      case Overlay::kTracks:
        return make_tracks_layer(input, *layer.recipe);
      case Overlay::kPoints:
        return make_points_layer(input, *layer.recipe);
      case Overlay::kLabels:
        return make_labels_layer(std::move(*detections), *render_options.model);
      case Overlay::kEvidence:
        break;
    }
    std::vector<ExplanationRequest> requests;
    if (!detections) requests.push_back({input.interval, render_options.label});
    for (const Event& event : detections ? detections->events : std::vector<Event>()) {
      requests.push_back({{event.start, event.end}, render_options.label.value_or(event.label)});
    }
    return make_evidence_layer(input, *render_options.model,
                               {input, *render_options.model, requests}, !detections);
  };
  Layers layers;
  std::ranges::transform(plan, std::back_inserter(layers), make_layer);
  return layers;
}

/// Decodes the input video, draws the layers on each frame, and encodes the output file.
class RenderPipeline {
 public:
  RenderPipeline(const RenderInput& input, const std::filesystem::path& output,
                 const RenderOptions& render_options)
      : observer_(*input.options.observer), text_renderer_(observer_) {
    const ColourReader header_reader(input.video, {input.options.video});
    const bool is_gif_output = is_gif(output);
    output_size_ =
        compute_output_size(header_reader.get_display_size(), render_options, is_gif_output);
    output_rate_ =
        compute_output_rate(header_reader.get_source_rate(), render_options, is_gif_output);
    const Size display_size = header_reader.get_display_size();
    if (const auto roi = resolve_roi(input.options.video, display_size, input.video.string()))
      roi_ = convert_roi_to_region(*roi, display_size);
    expected_frame_count_ =
        output_rate_ * (std::min(header_reader.get_expected_duration(), render_options.end) -
                        render_options.start);
    if (is_gif_output && expected_frame_count_ > kMaxGifFrameCount) {
      throw_error(
          ErrorCode::kLimitExceeded,
          "{}: a GIF may have at most {} frames, and this would have {:.0f}; choose a shorter "
          "interval, or write an .mp4",
          output.string(), kMaxGifFrameCount, expected_frame_count_);
    }
    reader_.emplace(input.video, ColourReadOptions{input.options.video, render_options.start,
                                                   render_options.end, output_rate_, &observer_});
    next_frame_ = reader_->read_frame(output_size_);
    if (!next_frame_)
      throw_error(ErrorCode::kInvalidVideo, "{}: the video ends before {} s", input.video.string(),
                  render_options.start);
    writer_.emplace(output, output_size_, output_rate_, PixelFormat::kRgb, EncodingQuality::kHigh);
    if (!writer_->has_browser_codec()) {
      observer_.warn(
          "this build of FFmpeg cannot write H.264, so the video is MPEG-4, which "
          "browsers do not play; a .webm or a .gif would");
    }
  }

  /// Decoding, each layer and encoding run concurrently, on different frames.
  RenderResult run(const Layers& layers) {
    using FramePtr = std::unique_ptr<OverlayFrame>;
    constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
    observer_.begin("Drawing", 1);
    auto stages = tbb::make_filter<void, FramePtr>(kInOrder, [&](tbb::flow_control& control) {
      if (next_frame_) return read_frame();
      control.stop();
      return FramePtr();
    });
    for (const auto& layer : layers) {
      stages =
          stages & tbb::make_filter<FramePtr, FramePtr>(kInOrder, [&layer](FramePtr overlay_frame) {
            layer->draw(*overlay_frame);
            return overlay_frame;
          });
    }
    const auto write_stage = tbb::make_filter<FramePtr, void>(
        kInOrder, [&](FramePtr overlay_frame) { write_frame(*overlay_frame); });
    tbb::parallel_pipeline(get_max_blocks_in_flight(), stages & write_stage);
    writer_->finish();
    observer_.advance(1 - progress_, 0);
    return {{}, output_size_.width, output_size_.height, frame_count_, output_rate_};
  }

 private:
  std::unique_ptr<OverlayFrame> read_frame() {
    const ColourFrame frame = *std::exchange(next_frame_, reader_->read_frame(output_size_));
    // The epsilon keeps rounding from placing a frame before a step or event with the same start
    // time.
    const double time = frame.time + 1e-6;
    auto overlay_frame = std::make_unique<OverlayFrame>(
        OverlayFrame{{frame.image, roi_}, time, frame.resampled_frame_count});
    overlay_frame->canvas.dim_outside_roi();
    return overlay_frame;
  }

  void write_frame(OverlayFrame& overlay_frame) {
    std::ranges::reverse(overlay_frame.captions);
    draw_captions(overlay_frame.canvas, overlay_frame.captions, overlay_frame.time, text_renderer_);
    const RgbImage image = overlay_frame.canvas.to_image();
    for (int repeat_index = 0; repeat_index < overlay_frame.repeat_count;
         ++repeat_index, ++frame_count_)
      writer_->write(image.view());
    const double progress =
        expected_frame_count_ > 0 ? std::min(frame_count_ / expected_frame_count_, 1.0) : 0;
    observer_.advance(progress - std::exchange(progress_, progress), overlay_frame.repeat_count);
  }

  Observer& observer_;
  TextRenderer text_renderer_;
  Size output_size_;
  double output_rate_;
  Region roi_;
  double expected_frame_count_;
  std::optional<ColourReader> reader_;
  std::optional<ColourFrame> next_frame_;
  std::optional<VideoWriter> writer_;
  std::int64_t frame_count_ = 0;
  double progress_ = 0;
};

}  // namespace
}  // namespace overlay

RenderResult render_video(const std::filesystem::path& video, const std::filesystem::path& output,
                          const RenderOptions& render_options, const RunOptions& options) {
  overlay::validate_render_options(render_options);
  const std::vector<overlay::PlannedLayer> plan =
      overlay::plan_layers(render_options, *options.observer);
  check_output(output, {&video, 1}, OutputKind::kVideo);
  const overlay::RenderInput input{
      video,
      {render_options.start, render_options.end},
      render_options.model ? render_options.model->resolve_options(options) : options};
  overlay::RenderPipeline pipeline(input, output, render_options);
  RenderResult rendering = run_in_thread_arena(
      options, [&] { return pipeline.run(overlay::make_layers(plan, input, render_options)); });
  for (const overlay::PlannedLayer& layer : plan) rendering.overlays.push_back(layer.overlay);
  return rendering;
}

}  // namespace kinema
