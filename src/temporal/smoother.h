#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kinema/events.h"
#include "table/window_grid.h"
#include "temporal/transition_model.h"

namespace kinema {

/// Consecutive time steps with one label.
struct SmoothedSegment {
  std::size_t label;
  TimeStepIndex first_index;
  TimeStepIndex end_index;
  double mean_score;
  Event::Status status;
};

/// One chain's part of a StepScores.
struct ChainScores {
  std::span<const float> emission_scores;
  std::span<const float> scores;
  float background_score = 0;
  std::span<const float> start_scores{};
  std::span<const float> end_scores{};
};

/// Online Viterbi decoding: assigns each time step a label or background, maximising the sum of
/// emission and transition scores. It keeps the best path ending in each state, and reports a
/// segment as soon as all paths agree on it. Scores that depend on a segment's length use that of
/// the kept path, so with them the maximum is approximate.
class Smoother {
 public:
  /// A segment is reported as provisional once its score reaches `provisional_threshold` or twice
  /// its cost of starting.
  Smoother(TransitionModel transitions, double provisional_threshold,
           std::function<void(const SmoothedSegment&)> on_segment);

  void advance(const ChainScores& step);
  /// Processes preliminary scores of a later step. May report a provisional segment; changes no
  /// final one.
  void update_provisional_segment(TimeStepIndex time_step_index,
                                  std::span<const float> emission_scores,
                                  std::span<const float> scores);
  /// If `interrupted`, the start cost of each provisional segment is waived, since it had no time
  /// to offset it.
  void finish(bool interrupted);

 private:
  /// A segment that lasts until the next one starts. The state after the labels is background.
  struct PathSegment {
    std::size_t state;
    TimeStepIndex first_index;
    double score_sum = 0;
  };
  struct Path {
    double path_score;
    std::vector<PathSegment> segments;
  };

  std::size_t get_background_state() const { return paths_.size() - 1; }
  double get_start_cost(std::size_t state) const {
    return -transitions_.states[state].initial_score;
  }
  /// Returns the entry of `scores` for the length of the last segment of `state`'s path.
  double get_duration_score(const std::vector<double>& scores, std::size_t state) const;
  /// Returns the state that was best to leave.
  std::size_t apply_transitions(const ChainScores& step);
  bool is_first_segment_converged() const;
  void finalise_segment(const PathSegment& path_segment, TimeStepIndex end_index);
  void report_provisional_segment(const PathSegment& path_segment, TimeStepIndex end_index);
  void withdraw_pruned_segments(TimeStepIndex processed_step_count);

  TransitionModel transitions_;
  double provisional_threshold_;
  std::function<void(const SmoothedSegment&)> on_segment_;
  std::vector<Path> paths_;
  /// Reused by `apply_transitions`, to avoid allocations.
  std::vector<Path> next_paths_;
  std::vector<double> exit_scores_;
  /// For each label, the unresolved provisional segment.
  std::vector<std::optional<SmoothedSegment>> provisional_segments_;
  TimeStepIndex time_step_count_ = 0;
};

}  // namespace kinema
