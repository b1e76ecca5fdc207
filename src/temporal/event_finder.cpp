#include "temporal/event_finder.h"

#include <algorithm>
#include <utility>

#include "temporal/label_chains.h"

namespace kinema {
namespace {

/// A provisional event is reported once its score equals this many seconds at the maximum emission
/// score.
constexpr double kProvisionalSeconds = 0.3;

/// Returns the cost, in emission score times seconds, of starting or ending an event. A class with
/// a long median duration costs more, which suppresses fragmentation and brief false positives.
double compute_transition_cost(double median_duration) {
  return std::clamp(0.3 * median_duration, 0.2, 3.0);
}

}  // namespace

DecodingModel DecodingModel::from_detector(const Detector& detector, double step_seconds,
                                           double smoothing) {
  const LabelChains chains{detector.median_durations().size(), detector.overlapping()};
  DecodingModel model{{}, kProvisionalSeconds * detector.get_max_emission_score(0) / step_seconds};
  for (std::size_t first = 0; first < chains.class_count; first += chains.count_chain_classes()) {
    std::vector<double> costs;
    for (const float seconds :
         detector.median_durations().subspan(first, chains.count_chain_classes())) {
      costs.push_back(smoothing * compute_transition_cost(seconds) / step_seconds);
    }
    // A window that spans two actions resembles neither, which must not open a gap between them.
    const double background_cost = detector.has_novelty_model() ? std::ranges::min(costs) / 2 : 0;
    model.transitions.push_back(TransitionModel::from_costs(std::move(costs), background_cost));
  }
  return model;
}

EventFinder::EventFinder(DecodingModel model, const std::vector<std::string>& event_classes,
                         double step_seconds, double origin, ScanListener& listener)
    : event_classes_(event_classes),
      step_seconds_(step_seconds),
      origin_(origin),
      listener_(listener),
      end_(origin) {
  for (TransitionModel& transitions : model.transitions) {
    const std::size_t first_label = smoothers_.size() * (transitions.states.size() - 1);
    smoothers_.emplace_back(std::move(transitions), model.provisional_threshold,
                            [this, first_label](const SmoothedSegment& segment) {
                              report_segment(first_label, segment);
                            });
  }
}

void EventFinder::advance(const StepScores& step_scores, double end) {
  ++time_step_count_;
  listener_.moment({std::exchange(end_, end), end, step_scores.scores});
  for (std::size_t chain = 0; chain < smoothers_.size(); ++chain) {
    smoothers_[chain].advance(
        {slice_for_smoother(chain, step_scores.emission_scores),
         slice_for_smoother(chain, step_scores.scores),
         step_scores.background_scores.empty() ? 0 : step_scores.background_scores[chain],
         slice_for_smoother(chain, step_scores.start_scores),
         slice_for_smoother(chain, step_scores.end_scores)});
  }
}

void EventFinder::update_provisional_segment(TimeStepIndex time_step_index,
                                             const StepScores& step_scores) {
  for (std::size_t smoother_index = 0; smoother_index < smoothers_.size(); ++smoother_index) {
    smoothers_[smoother_index].update_provisional_segment(
        time_step_index, slice_for_smoother(smoother_index, step_scores.emission_scores),
        slice_for_smoother(smoother_index, step_scores.scores));
  }
}

std::span<const float> EventFinder::slice_for_smoother(std::size_t smoother_index,
                                                       std::span<const float> values) const {
  const std::size_t classes_per_smoother = values.size() / smoothers_.size();
  return values.subspan(smoother_index * classes_per_smoother, classes_per_smoother);
}

void EventFinder::finish(bool interrupted) {
  for (Smoother& smoother : smoothers_) smoother.finish(interrupted);
}

void EventFinder::report_segment(std::size_t first_label, const SmoothedSegment& segment) const {
  const auto get_step_time = [&](TimeStepIndex time_step_index) {
    return time_step_index == time_step_count_
               ? end_
               : origin_ + static_cast<double>(time_step_index) * step_seconds_;
  };
  listener_.event({get_step_time(segment.first_index), get_step_time(segment.end_index),
                   event_classes_[first_label + segment.label], segment.mean_score,
                   segment.status});
}

}  // namespace kinema
