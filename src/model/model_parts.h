#pragma once

#include <memory>
#include <optional>

#include "dataset/leakage.h"
#include "extraction/encoding.h"
#include "extraction/table_encoder.h"
#include "kinema/model.h"
#include "temporal/context_model.h"
#include "temporal/detector.h"

namespace kinema {

/// The classes that a scan reports.
inline std::vector<std::string> list_event_classes(std::vector<std::string> classes) {
  std::erase(classes, kBackground);
  return classes;
}

struct Model::Parts : Encoding {
  Parts(Encoding fitted_encoding, std::vector<std::string> class_names)
      : Encoding(std::move(fitted_encoding)),
        classes(std::move(class_names)),
        event_classes(list_event_classes(classes)) {}

  std::vector<std::string> classes;
  std::vector<std::string> event_classes;
  bool overlapping = false;
  std::unique_ptr<Classifier> classifier;
  MotionGate clip_gate{.min_tube_count = kMinMovingTubeCount};
  /// Absent in the temporary models of a trimmed-clip evaluation.
  std::optional<Detector> detector;
  /// A model of annotated recordings has these two instead of channels, classifier and detector.
  std::shared_ptr<const TableEncoder> table_encoder;
  std::optional<ContextModel> context_model;
  TrainingSummary summary;
  VideoOptions video_options;
  std::vector<ClipFingerprint> training_fingerprints;

  ClassificationTask make_task() const {
    return {list_signature_parts(), classes.size(), overlapping};
  }
  /// `signature` is not yet compacted.
  Prediction predict_signature(std::span<const float> signature,
                               std::size_t moving_tube_count) const;
  /// `mean_scores` has the mean step score of each event class in a clip.
  Prediction predict_from_step_scores(std::span<const float> mean_scores) const;
  Prediction make_prediction(std::vector<float> scores) const;
};

}  // namespace kinema
