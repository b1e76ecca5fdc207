#pragma once

#include <string>
#include <vector>

#include "kinema/events.h"
#include "temporal/detector.h"
#include "temporal/smoother.h"

namespace kinema {

struct DecodingModel {
  /// One per chain.
  std::vector<TransitionModel> transitions;
  /// As in Smoother.
  double provisional_threshold;

  static DecodingModel from_detector(const Detector& detector, double step_seconds,
                                     double smoothing);
};

/// Converts the scores of consecutive time steps to events. Classes that may overlap are smoothed
/// independently; mutually exclusive classes are smoothed jointly.
class EventFinder {
 public:
  /// The first time step starts at `origin`. All references must outlive the finder.
  EventFinder(DecodingModel model, const std::vector<std::string>& event_classes,
              double step_seconds, double origin, ScanListener& listener);
  EventFinder(const EventFinder&) = delete;
  EventFinder& operator=(const EventFinder&) = delete;

  /// Processes the next time step, which ends at `end`.
  void advance(const StepScores& step_scores, double end);
  /// Processes preliminary scores of a later time step, which may report a provisional event early.
  void update_provisional_segment(TimeStepIndex time_step_index, const StepScores& step_scores);
  void finish(bool interrupted);

 private:
  /// Returns the entries of `values` for the classes of one smoother.
  std::span<const float> slice_for_smoother(std::size_t smoother_index,
                                            std::span<const float> values) const;
  void report_segment(std::size_t first_label, const SmoothedSegment& segment) const;

  const std::vector<std::string>& event_classes_;
  double step_seconds_;
  double origin_;
  ScanListener& listener_;
  std::vector<Smoother> smoothers_;
  TimeStepIndex time_step_count_ = 0;
  /// The end time of the latest step. A video's last step has a different duration.
  double end_;
};

}  // namespace kinema
