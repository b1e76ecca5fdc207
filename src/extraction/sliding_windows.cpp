#include "extraction/sliding_windows.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace kinema {
namespace {

constexpr TimeStepIndex kUnboundedStepCount = std::numeric_limits<TimeStepIndex>::max();

TimeInterval get_tube_interval(TimeStepIndex time_step_index, const WindowGrid& grid,
                               double origin) {
  return {origin + (static_cast<double>(time_step_index) - kStepOffsetFraction) * grid.step_seconds,
          origin +
              (static_cast<double>(time_step_index + 1) - kStepOffsetFraction) * grid.step_seconds};
}

}  // namespace

WindowGrid make_window_grid(const Recipe::Stages& recipe) {
  // About the precision of manually annotated onsets.
  constexpr double kTargetStepSeconds = 0.16;
  const double pooled_step_seconds = recipe.get_step_seconds();
  const double step_seconds =
      pooled_step_seconds * std::max(std::round(kTargetStepSeconds / pooled_step_seconds), 1.0);
  const double half_tube_seconds =
      recipe.features.get_history_step_count() * pooled_step_seconds / 2;
  const double radius = std::max(std::floor(recipe.scan_window_seconds / 2 / step_seconds),
                                 std::ceil(half_tube_seconds / step_seconds));
  return {step_seconds, static_cast<int>(radius), half_tube_seconds};
}

TimeStepIndex count_time_steps(double duration, const WindowGrid& grid) {
  return std::max<TimeStepIndex>(grid.find_first_step(duration), 1);
}

void count_tubes(const FeatureBlock& block, const WindowGrid& grid,
                 std::vector<std::uint32_t>& tube_counts) {
  for (const std::vector<DescriptorLocation>& locations : block.locations) {
    for (const DescriptorLocation& location : locations) {
      const auto time_step_index = static_cast<std::size_t>(grid.find_tube_step(location.time));
      if (time_step_index >= tube_counts.size()) tube_counts.resize(time_step_index + 1);
      tube_counts[time_step_index] += location.is_moving;
    }
  }
}

SlidingWindows::SlidingWindows(const WindowGrid& grid, const SignatureEncoder& encoder,
                               Options options, WindowCallback on_window)
    : grid_(grid),
      steps_(encoder, options.mirrored),
      options_(std::move(options)),
      on_window_(std::move(on_window)) {}

bool SlidingWindows::is_near_requested_step(TimeStepIndex time_step_index, int radius) const {
  if (!options_.requested_steps) return true;
  const auto nearest =
      std::ranges::lower_bound(*options_.requested_steps, time_step_index - radius);
  return nearest != options_.requested_steps->end() && *nearest <= time_step_index + radius;
}

OrderedContinuation SlidingWindows::add(const FeatureBlock& block) {
  std::set<TimeStepIndex> affected_steps;
  for (const std::vector<DescriptorLocation>& locations : block.locations) {
    for (const DescriptorLocation& location : locations)
      affected_steps.insert(grid_.find_tube_step(location.time - options_.origin));
  }
  std::map<TimeStepIndex, TimeInterval> intervals;
  for (const TimeStepIndex time_step_index : affected_steps) {
    if (is_near_requested_step(time_step_index, grid_.window_radius))
      intervals[time_step_index] = get_tube_interval(time_step_index, grid_, options_.origin);
  }
  return [this, add_sums = steps_.add(block, intervals), cuts = block.cut_times,
          watermark_seconds = block.watermark_seconds - options_.origin] {
    add_sums();
    for (const double cut : cuts) cuts_.push_back(cut - options_.origin);
    const TimeStepIndex complete_step_count = grid_.find_tube_step(watermark_seconds);
    emit_windows_until(complete_step_count - grid_.window_radius, std::nullopt);
    if (options_.on_partial_window && complete_step_count > next_index_ && cuts_.empty()) {
      options_.on_partial_window(make_window(complete_step_count - 1, kUnboundedStepCount));
    }
  };
}

void SlidingWindows::finish(double duration) {
  emit_windows_until(count_time_steps(duration, grid_), duration);
}

void SlidingWindows::emit_windows_until(TimeStepIndex end_index, std::optional<double> duration) {
  const TimeStepIndex time_step_count = duration ? end_index : kUnboundedStepCount;
  for (; next_index_ < end_index; ++next_index_) {
    steps_.sums.erase(steps_.sums.begin(),
                      steps_.sums.lower_bound(next_index_ - grid_.window_radius));
    for (; !cuts_.empty() && grid_.find_first_step(cuts_.front()) <= next_index_;
         cuts_.pop_front()) {
      shot_start_ = cuts_.front();
    }
    if (!is_near_requested_step(next_index_, 0)) continue;
    Window window = make_window(next_index_, time_step_count);
    if (next_index_ + 1 == time_step_count) window.interval.end = *duration;
    on_window_(window);
  }
}

Window SlidingWindows::make_window(TimeStepIndex center_index, TimeStepIndex time_step_count) {
  const Shot shot{grid_.find_first_step(shot_start_.value_or(0)),
                  cuts_.empty() ? time_step_count
                                : std::min(grid_.find_first_step(cuts_.front()), time_step_count)};
  const auto get_tube_count = [&](TimeStepIndex time_step_index) {
    const auto found = steps_.sums.find(time_step_index);
    return found != steps_.sums.end() && is_in_window(time_step_index, center_index)
               ? found->second.moving_tube_count
               : 0;
  };
  return {center_index,
          {grid_.get_start_time(center_index), grid_.get_start_time(center_index + 1)},
          grid_.measure_motion(center_index, shot, get_tube_count),
          [this, center_index]() -> const EncoderSums& { return sum_window(center_index); }};
}

bool SlidingWindows::is_in_window(TimeStepIndex time_step_index, TimeStepIndex center_index) const {
  const double time = grid_.get_start_time(time_step_index) + grid_.step_seconds / 2;
  return std::abs(time_step_index - center_index) <= grid_.window_radius &&
         (!shot_start_ || time > *shot_start_ + grid_.half_tube_seconds) &&
         (cuts_.empty() || time < cuts_.front() - grid_.half_tube_seconds);
}

const EncoderSums& SlidingWindows::sum_window(TimeStepIndex center_index) {
  window_sums_.values.clear();
  window_sums_.moving_tube_count = 0;
  for (const auto& [time_step_index, sums] : steps_.sums) {
    if (is_in_window(time_step_index, center_index)) window_sums_ += sums;
  }
  return window_sums_;
}

}  // namespace kinema
