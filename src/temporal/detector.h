#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "temporal/novelty_model.h"
#include "temporal/step_scores.h"
#include "temporal/window_plan.h"

namespace kinema {

/// Scores windows. It runs several times per second of video, so it is always a linear SVM,
/// whichever classifier the recipe uses for clips.
class Detector {
 public:
  /// `signatures` has a row for each window of the plan. Thresholds are fitted on held-out rows.
  static Detector fit(const WindowPlan& plan, MatrixView signatures, bool mirrors_optional,
                      std::uint64_t seed);
  static Detector load(NamedArrays arrays, std::size_t class_count, std::size_t feature_count,
                       bool overlapping);
  NamedArrays save() const;

  bool overlapping() const { return overlapping_; }
  bool has_novelty_model() const { return novelty_model_.has_value(); }
  std::span<const float> median_durations() const { return class_parameters_.row(kMedianDuration); }

  /// Returns the upper bound of a window's emission score after `moving_seconds` of continuous
  /// motion.
  float get_max_emission_score(double moving_seconds) const;

  /// Applies to the result of WindowGrid::measure_motion.
  const MotionGate& motion_gate() const { return motion_gate_; }
  StepScores predict_static_scores() const;
  /// `reject_unknown` adds a stricter test to that of the novelty model, if any.
  StepScores predict_scores(std::span<const float> signature, double moving_seconds,
                            bool reject_unknown) const;

 private:
  /// The rows of `class_parameters_`, which has a column per class.
  enum ClassParameter {
    kThreshold,
    kRejectionThreshold,
    kStaticScore,
    kMedianDuration,
    kClassParameterCount
  };

  Detector() = default;

  Matrix weights_;
  Matrix biases_;
  Matrix class_parameters_;
  MotionGate motion_gate_;
  std::optional<NoveltyModel> novelty_model_;
  bool overlapping_ = false;
};

}  // namespace kinema
