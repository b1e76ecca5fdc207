#include "temporal/smoother.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace kinema {

Smoother::Smoother(TransitionModel transitions, double provisional_threshold,
                   std::function<void(const SmoothedSegment&)> on_segment)
    : transitions_(std::move(transitions)),
      provisional_threshold_(provisional_threshold),
      on_segment_(std::move(on_segment)),
      next_paths_(transitions_.states.size()),
      exit_scores_(transitions_.states.size()),
      provisional_segments_(transitions_.states.size() - 1) {
  for (std::size_t state = 0; state < transitions_.states.size(); ++state) {
    paths_.push_back({transitions_.states[state].initial_score, {{state, 0}}});
  }
}

double Smoother::get_duration_score(const std::vector<double>& scores, std::size_t state) const {
  const TimeStepIndex step_count = time_step_count_ - paths_[state].segments.back().first_index;
  return scores[std::clamp<TimeStepIndex>(step_count, 1, std::ssize(scores)) - 1];
}

std::size_t Smoother::apply_transitions(const ChainScores& step) {
  const std::size_t background = get_background_state();
  if (time_step_count_ == 0) return background;
  std::size_t best_state = background;
  for (std::size_t rank = 0; rank < paths_.size(); ++rank) {
    const std::size_t state = (background + rank) % paths_.size();  // Background wins ties.
    exit_scores_[state] = paths_[state].path_score +
                          get_duration_score(transitions_.states[state].exit_scores, state) +
                          (step.end_scores.empty() ? 0 : step.end_scores[state]);
    if (exit_scores_[state] > exit_scores_[best_state]) best_state = state;
  }
  for (std::size_t state = 0; state < paths_.size(); ++state) {
    const TransitionModel::State& target = transitions_.states[state];
    const double start_score = step.start_scores.empty() ? 0 : step.start_scores[state];
    double best_score = paths_[state].path_score + get_duration_score(target.stay_scores, state);
    std::size_t best_source = state;
    const auto try_source = [&](std::size_t source) {
      const double score = exit_scores_[source] + target.entry_scores[source] + start_score;
      if (source == state || score <= best_score) return;
      best_score = score;
      best_source = source;
    };
    try_source(background);
    for (std::size_t source = 0; source < background; ++source) try_source(source);
    next_paths_[state].path_score = best_score;
    next_paths_[state].segments = paths_[best_source].segments;
    if (best_source != state) next_paths_[state].segments.push_back({state, time_step_count_});
  }
  std::swap(paths_, next_paths_);
  return best_state;
}

void Smoother::advance(const ChainScores& step) {
  const std::size_t best_state = apply_transitions(step);
  while (is_first_segment_converged()) {
    finalise_segment(paths_[0].segments[0], paths_[0].segments[1].first_index);
    for (Path& path : paths_) path.segments.erase(path.segments.begin());
  }
  withdraw_pruned_segments(time_step_count_);

  ++time_step_count_;
  for (std::size_t label = 0; label < get_background_state(); ++label) {
    paths_[label].path_score += step.emission_scores[label];
    paths_[label].segments.back().score_sum += step.scores[label];
  }
  paths_.back().path_score += step.background_score;
  const std::size_t top_label =
      std::ranges::max_element(step.emission_scores) - step.emission_scores.begin();
  const auto compute_exit_score = [&](std::size_t state) {
    return paths_[state].path_score - get_start_cost(state);
  };
  const double accumulated_score =
      paths_[top_label].path_score + get_start_cost(top_label) -
      std::max(compute_exit_score(best_state), compute_exit_score(get_background_state()));
  if (step.emission_scores[top_label] > step.background_score &&
      accumulated_score >= std::min(provisional_threshold_, 2 * get_start_cost(top_label))) {
    report_provisional_segment(paths_[top_label].segments.back(), time_step_count_);
  }
}

void Smoother::update_provisional_segment(TimeStepIndex time_step_index,
                                          std::span<const float> emission_scores,
                                          std::span<const float> scores) {
  for (const std::optional<SmoothedSegment>& segment : provisional_segments_) {
    if (segment && emission_scores[segment->label] > 0) return;
  }
  // The preliminary score counts twice: for its time step and the previous one.
  const std::size_t top_label = std::ranges::max_element(emission_scores) - emission_scores.begin();
  if (2 * emission_scores[top_label] >= provisional_threshold_)
    report_provisional_segment({top_label, time_step_index, scores[top_label]},
                               time_step_index + 1);
}

void Smoother::finish(bool interrupted) {
  for (std::size_t label = 0; interrupted && label < get_background_state(); ++label) {
    if (provisional_segments_[label]) paths_[label].path_score += get_start_cost(label);
  }
  // Ties go to the background path.
  const std::vector<PathSegment> segments =
      std::ranges::max_element(paths_.rbegin(), paths_.rend(), {}, &Path::path_score)->segments;
  for (std::size_t index = 0; index < segments.size(); ++index) {
    finalise_segment(segments[index], index + 1 < segments.size() ? segments[index + 1].first_index
                                                                  : time_step_count_);
  }
  for (Path& path : paths_) path.segments.clear();
  withdraw_pruned_segments(std::numeric_limits<TimeStepIndex>::max());
}

bool Smoother::is_first_segment_converged() const {
  const std::vector<PathSegment>& reference_segments = paths_[0].segments;
  return std::ranges::all_of(paths_, [&](const Path& path) {
    return path.segments.size() > 1 && path.segments[0].state == reference_segments[0].state &&
           path.segments[1].first_index == reference_segments[1].first_index;
  });
}

void Smoother::finalise_segment(const PathSegment& path_segment, TimeStepIndex end_index) {
  if (path_segment.state == get_background_state()) return;
  report_provisional_segment(path_segment, end_index);
  provisional_segments_[path_segment.state].reset();
  on_segment_({path_segment.state, path_segment.first_index, end_index,
               path_segment.score_sum / static_cast<double>(end_index - path_segment.first_index),
               Event::Status::kFinal});
}

void Smoother::report_provisional_segment(const PathSegment& path_segment,
                                          TimeStepIndex end_index) {
  if (provisional_segments_[path_segment.state]) return;
  on_segment_(provisional_segments_[path_segment.state].emplace(SmoothedSegment{
      path_segment.state, path_segment.first_index, end_index,
      path_segment.score_sum / static_cast<double>(end_index - path_segment.first_index),
      Event::Status::kProvisional}));
}

void Smoother::withdraw_pruned_segments(TimeStepIndex processed_step_count) {
  for (std::optional<SmoothedSegment>& segment : provisional_segments_) {
    if (!segment || segment->end_index > processed_step_count) continue;
    const auto is_same_segment = [&](const PathSegment& path_segment) {
      return path_segment.state == segment->label && path_segment.first_index < segment->end_index;
    };
    const auto has_segment = [&](const Path& path) {
      return std::ranges::any_of(path.segments, is_same_segment);
    };
    if (std::ranges::any_of(paths_, has_segment)) continue;
    segment->status = Event::Status::kWithdrawn;
    on_segment_(*std::exchange(segment, std::nullopt));
  }
}

}  // namespace kinema
