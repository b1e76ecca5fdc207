#include "render/explanations.h"

#include "extraction/interval_accumulator.h"
#include "render/attribution.h"

namespace kinema::overlay {

ExplanationStore::ExplanationStore(const RenderInput& input, const Model& model,
                                   const std::vector<ExplanationRequest>& requests)
    : model_(model.parts()),
      weights_file_(
          File::create_anonymous(std::filesystem::temp_directory_path(), "a temporary file")) {
  if (requests.empty()) return;
  std::vector<TimeInterval> intervals;
  for (const ExplanationRequest& request : requests) {
    intervals.push_back(request.interval);
    explanations_.push_back({request.interval});
  }
  ClipAccumulator accumulator(model_.encoder, intervals, /*mirrored=*/false,
                              [&](std::size_t index, const EncoderSums& sums) {
                                compute_explanation(index, requests[index], sums);
                              });
  end_seconds_ =
      input.stream_features("Weighing evidence", model.recipe().stages(),
                            [&](const FeatureBlock& block) { return accumulator.add(block); });
  accumulator.finish();
}

void ExplanationStore::compute_explanation(std::size_t index, const ExplanationRequest& request,
                                           const EncoderSums& sums) {
  if (model_.clip_gate.is_static(sums.moving_tube_count)) return;
  std::vector<float> signature(model_.encoder.size());
  model_.encoder.finish(sums, signature);
  const Prediction prediction = model_.predict_signature(signature, sums.moving_tube_count);
  explanations_[index].label = request.label ? request.label : prediction.label;
  const std::size_t class_index =
      std::ranges::find(model_.classes, explanations_[index].label) - model_.classes.begin();
  explanations_[index].probability = prediction.scores[class_index];

  const std::vector<float> weights =
      compute_effective_weights(model_, class_index, sums, signature);
  weights_file_.seek(index * weights.size() * sizeof(float));
  weights_file_.write(std::as_bytes(std::span(weights)));
}

std::vector<float> ExplanationStore::read_weights(std::size_t index) {
  std::vector<float> weights(model_.encoder.size());
  weights_file_.seek(index * weights.size() * sizeof(float));
  weights_file_.read(std::as_writable_bytes(std::span(weights)));
  return weights;
}

}  // namespace kinema::overlay
