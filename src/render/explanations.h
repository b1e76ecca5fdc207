#pragma once

#include <optional>
#include <string>
#include <vector>

#include "extraction/signature_encoder.h"
#include "kinema/model.h"
#include "render/render_input.h"
#include "store/file.h"

namespace kinema::overlay {

/// Requests the evidence for class `label` in `interval`; without `label`, for the predicted class.
struct ExplanationRequest {
  TimeInterval interval;
  std::optional<std::string> label;
};

/// The prediction for an interval that is classified as one clip.
struct Explanation {
  TimeInterval interval;
  /// The explained class and its probability. No label if the interval is below the motion
  /// threshold.
  std::optional<std::string> label{};
  float probability = 0;
};

/// Classifies intervals of a video in one pass, and stores the weights for score attribution.
class ExplanationStore {
 public:
  /// `requests` must be sorted by start time. `model` must be linear.
  ExplanationStore(const RenderInput& input, const Model& model,
                   const std::vector<ExplanationRequest>& requests);

  const std::vector<Explanation>& explanations() const { return explanations_; }
  /// Returns the result of `compute_effective_weights` for explanation `index`, which must have a
  /// label.
  std::vector<float> read_weights(std::size_t index);
  /// The end time of the decoded part of the video.
  double end_seconds() const { return end_seconds_; }

 private:
  void compute_explanation(std::size_t index, const ExplanationRequest& request,
                           const EncoderSums& sums);

  const Model::Parts& model_;
  std::vector<Explanation> explanations_;
  /// Stores the weights, which may not fit in memory for a long video.
  File weights_file_;
  double end_seconds_ = 0;
};

}  // namespace kinema::overlay
