#include "model/model_parts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/throw_error.h"

namespace kinema {
namespace {

Prediction assign_labels(Prediction prediction, const Model::Parts& model) {
  for (std::size_t index = 0; prediction.label && index < model.classes.size(); ++index) {
    const std::string& label = model.classes[index];
    const bool applies = model.overlapping && prediction.scores[index] >= 0.5F;
    if (applies || label == prediction.label) prediction.labels.push_back(label);
  }
  return prediction;
}

}  // namespace

Prediction Model::Parts::predict_signature(std::span<const float> signature,
                                           std::size_t moving_tube_count) const {
  // An external feature vector can be classified even if the clip is static.
  if (clip_gate.is_static(moving_tube_count) && !vector_channel)
    return assign_labels({summary.static_class, {}, clip_gate.static_scores}, *this);
  return make_prediction(
      classifier->predict_probabilities(apply_compaction(Matrix::from_row(signature)).values()));
}

Prediction Model::Parts::predict_from_step_scores(std::span<const float> mean_scores) const {
  constexpr float kMinTotalScore = 1e-20F;  // Less is left only if the gate closed at every step.
  std::vector<float> scores(mean_scores.begin(), mean_scores.end());
  const bool is_exclusive = !context_model->chains().overlapping;
  const float total = std::reduce(scores.begin(), scores.end());
  if (const auto background = std::ranges::find(classes, kBackground);
      background != classes.end()) {
    const float foreground = is_exclusive ? total : std::ranges::max(scores);
    scores.insert(scores.begin() + (background - classes.begin()), std::max(1 - foreground, 0.0F));
  } else if (total < kMinTotalScore) {
    return {std::nullopt, {}, std::vector(scores.size(), overlapping ? 0 : 1.0F / scores.size())};
  }
  if (const float sum = std::reduce(scores.begin(), scores.end()); !overlapping) {
    for (float& score : scores) score /= sum;
  }
  return make_prediction(std::move(scores));
}

Prediction Model::Parts::make_prediction(std::vector<float> scores) const {
  if (!std::isfinite(std::reduce(scores.begin(), scores.end()))) {
    throw_error(ErrorCode::kInvalidModel, "the model is damaged: its scores are not finite");
  }
  const std::string& label = classes[std::ranges::max_element(scores) - scores.begin()];
  return assign_labels({label, {}, std::move(scores)}, *this);
}

const std::vector<std::string>& Model::classes() const { return parts_->classes; }

const std::vector<std::string>& Model::behaviours() const { return parts_->event_classes; }

const Recipe& Model::recipe() const { return parts_->recipe; }

const TrainingSummary& Model::training_summary() const { return parts_->summary; }

const VideoOptions& Model::video_options() const { return parts_->video_options; }

RunOptions Model::resolve_options(RunOptions options) const {
  const VideoOptions& stored = video_options();
  VideoOptions& video = options.video;
  if (video.default_fps == VideoOptions().default_fps) video.default_fps = stored.default_fps;
  if (!video.roi) {
    video.roi = stored.roi;
    video.roi_frame_width = stored.roi_frame_width;
    video.roi_frame_height = stored.roi_frame_height;
  }
  return options;
}

}  // namespace kinema
