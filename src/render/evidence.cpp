#include <tbb/parallel_for.h>

#include "motion/saliency.h"
#include "render/attribution.h"
#include "render/auto_gain.h"
#include "render/explanations.h"
#include "render/heatmap.h"
#include "render/layer.h"

namespace kinema::overlay {
namespace {

constexpr Colour kEvidenceRamp[] = {
    Colour::from_rgb(0xE8301E, 0),     Colour::from_rgb(0xE8301E, 0),
    Colour::from_rgb(0xF03C1E, 0.35F), Colour::from_rgb(0xFF7A14, 0.5F),
    Colour::from_rgb(0xFFB414, 0.58F), Colour::from_rgb(0xFFEB46, 0.62F)};

class EvidenceLayer final : public Layer {
 public:
  EvidenceLayer(const RenderInput& input, const Model& model, ExplanationStore explanations,
                bool with_scores)
      : model_(model.parts()),
        explanations_(std::move(explanations)),
        with_scores_(with_scores),
        step_seconds_(model.recipe().stages().get_step_seconds()),
        tube_reader_(input, model.recipe().stages(), /*find_tubes=*/true) {
    for (const Explanation& explanation : explanations_.explanations())
      intervals_.push_back(explanation.interval);
  }

  void draw(OverlayFrame& frame) override {
    while (const auto block = tube_reader_.read_tubes_until(frame.time + step_seconds_))
      attribute_scores(*block);
    const Box box = frame.canvas.to_pixel_box({});
    constexpr int kMaxMapArea = 160 * 120;
    map_.ensure_size(compute_working_size(
        {static_cast<int>(box.width) + 1, static_cast<int>(box.height) + 1}, kMaxMapArea));
    heatmap_.render(frame.time, map_);
    if (!add_captions(frame)) return;

    apply_gaussian_blur(map_, /*deviation=*/2, blurred_map_);
    // In multiples of a score of 1 distributed uniformly over the interval and the frame.
    constexpr float kMinPeak = 4;
    frame.canvas.draw_heatmap(blurred_map_,
                              auto_gain_.update_gain(blurred_map_, frame.time, kMinPeak), box,
                              kEvidenceRamp);
  }

 private:
  void attribute_scores(const TubeBlock& tubes) {
    const FeatureBlock block = compute_quantised_features(model_.recipe.stages().features, tubes);
    for (const std::size_t index : find_overlapping_intervals(intervals_, block)) {
      if (!explanations_.explanations()[index].label) continue;
      const std::vector<float> weights = explanations_.read_weights(index);
      for (std::size_t sampler_index = 0; sampler_index < block.locations.size(); ++sampler_index) {
        add_attributions(tubes, block, sampler_index, intervals_[index], weights);
      }
    }
  }

  void add_attributions(const TubeBlock& tubes, const FeatureBlock& block,
                        std::size_t sampler_index, TimeInterval interval,
                        std::span<const float> weights) {
    const std::vector<DescriptorLocation>& locations = block.locations[sampler_index];
    std::vector<float> attributions(locations.size());
    tbb::parallel_for(std::size_t{0}, locations.size(), [&](std::size_t tube_index) {
      if (interval.contains(locations[tube_index]))
        attributions[tube_index] =
            compute_tube_attribution(model_, weights, block, sampler_index, tube_index);
    });
    const double duration_seconds =
        std::min(interval.end, explanations_.end_seconds()) - interval.start;
    for (std::size_t tube_index = 0; tube_index < locations.size(); ++tube_index) {
      if (attributions[tube_index] != 0)
        heatmap_.add(tubes.history, tubes.tubes[sampler_index][tube_index],
                     attributions[tube_index] * duration_seconds);
    }
  }

  /// Returns whether an explanation with a label applies to `frame`.
  bool add_captions(OverlayFrame& frame) const {
    constexpr Colour kDotColour = Colour::from_rgb(0xFF9614);
    bool has_explanation = false;
    for (const auto& [interval, label, probability] : explanations_.explanations()) {
      // If `with_scores_` is set, the only interval covers the entire output.
      if (!with_scores_ && (frame.time < interval.start || frame.time >= interval.end)) continue;
      if (label) {
        frame.captions.push_back({kDotColour, "evidence for", *label,
                                  with_scores_ ? format_integer_percent(probability) : ""});
        has_explanation = true;
      } else if (with_scores_) {
        frame.captions.push_back({kWhite.scale_opacity(0.4F), "no motion to judge", "", ""});
      }
    }
    return has_explanation;
  }

  const Model::Parts& model_;
  ExplanationStore explanations_;
  bool with_scores_;
  double step_seconds_;
  std::vector<TimeInterval> intervals_;
  AnalysisReader tube_reader_;
  AttributionHeatmap heatmap_;
  Image map_;
  Image blurred_map_;
  AutoGain auto_gain_;
};

}  // namespace

std::unique_ptr<Layer> make_evidence_layer(const RenderInput& input, const Model& model,
                                           ExplanationStore explanations, bool with_scores) {
  return std::make_unique<EvidenceLayer>(input, model, std::move(explanations), with_scores);
}

}  // namespace kinema::overlay
