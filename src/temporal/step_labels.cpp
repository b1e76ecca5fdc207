#include "temporal/step_labels.h"

#include <algorithm>
#include <cmath>

namespace kinema {
namespace {

/// A shorter gap between two annotations is imprecision, and continues the earlier one.
constexpr double kMaxBridgedSeconds = 0.5;

std::vector<AnnotatedSegment> sort_by_start(std::vector<AnnotatedSegment> segments) {
  std::ranges::stable_sort(segments, {}, &AnnotatedSegment::start);
  return segments;
}

}  // namespace

std::vector<StateRun> StepLabels::list_runs(std::size_t chain) const {
  std::vector<StateRun> runs;
  for (std::size_t step = 0; step < states[chain].size(); ++step) {
    if (runs.empty() || runs.back().state != states[chain][step])
      runs.push_back({states[chain][step], step, step});
    ++runs.back().end_step;
  }
  return runs;
}

bool has_overlapping_classes(std::span<const AnnotatedSlice> slices, std::size_t class_count) {
  std::vector<double> total_seconds(class_count);
  std::vector<double> overlap_seconds(class_count);
  for (const AnnotatedSlice& slice : slices) {
    const std::vector<AnnotatedSegment> segments = sort_by_start(slice.segments);
    for (auto first = segments.begin(); first != segments.end(); ++first) {
      if (!first->class_index) continue;
      total_seconds[*first->class_index] += first->end - first->start;
      for (auto second = first + 1; second != segments.end() && second->start < first->end;
           ++second) {
        if (!second->class_index || second->class_index == first->class_index) continue;
        for (const int label : {*first->class_index, *second->class_index})
          overlap_seconds[label] += std::min(first->end, second->end) - second->start;
      }
    }
  }
  return !std::ranges::equal(overlap_seconds, total_seconds, [](double overlap, double total) {
    return overlap <= kMinOverlapFraction * total;
  });
}

StepLabels label_steps(const AnnotatedSlice& slice, std::size_t step_count, double step_seconds,
                       LabelChains chains) {
  StepLabels labels{{chains.count_chains(), std::vector(step_count, kUnknownState)},
                    std::vector<int>(step_count)};
  const auto find_step = [&](double time) {
    return static_cast<std::size_t>(std::clamp<double>(
        std::ceil((time - slice.table->start) / step_seconds - 0.5), 0, step_count));
  };
  std::vector<AnnotatedSegment> segments = sort_by_start(slice.segments);
  // A segment that covers no step's centre comes last, or its successor would take its step.
  std::stable_partition(segments.begin(), segments.end(), [&](const AnnotatedSegment& segment) {
    return find_step(segment.end) > find_step(segment.start);
  });
  for (const AnnotatedSegment& segment : segments) {
    const std::size_t first_step = std::min(find_step(segment.start), step_count - 1);
    for (std::size_t step = first_step; step < std::max(find_step(segment.end), first_step + 1);
         ++step) {
      labels.groups[step] = segment.group;
      for (std::size_t chain = 0; chain < chains.count_chains(); ++chain) {
        int& state = labels.states[chain][step];
        if (state == kUnknownState) state = static_cast<int>(chains.get_background_state(chain));
      }
      if (segment.class_index) {
        labels.states[chains.overlapping ? *segment.class_index : 0][step] =
            static_cast<int>(chains.get_class_state(*segment.class_index));
      }
    }
  }
  for (std::size_t chain = 0; chain < chains.count_chains(); ++chain) {
    for (const auto [state, first_step, end_step] : labels.list_runs(chain)) {
      if (state != kUnknownState || first_step == 0 || end_step == step_count ||
          (end_step - first_step) * step_seconds > kMaxBridgedSeconds + step_seconds)
        continue;
      for (std::size_t step = first_step; step < end_step; ++step) {
        labels.states[chain][step] = labels.states[chain][first_step - 1];
        labels.groups[step] = labels.groups[first_step - 1];
      }
    }
  }
  return labels;
}

}  // namespace kinema
