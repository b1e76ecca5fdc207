#include "temporal/window_plan.h"

#include <map>
#include <set>

#include "core/median.h"

namespace kinema {
namespace {

/// A class gets a static score if more than this fraction of its windows is static.
constexpr double kMinStaticWindowFraction = 1.0 / 3;

struct CandidateWindow {
  std::size_t video_index;
  TimeStepIndex time_step_index;
  std::size_t moving_tube_count;
  int group;
};

using Labels = std::vector<int>;
/// Windows by label set. Background has the empty set.
using Strata = std::map<Labels, std::vector<CandidateWindow>>;

void add_windows(const AnnotatedVideo& video, std::size_t index, const WindowGrid& grid,
                 Strata& strata) {
  const auto time_step_count = std::ssize(video.tube_counts);
  std::vector<Labels> labels(time_step_count);
  std::vector<std::optional<int>> groups(time_step_count);
  for (const auto& [start, end, class_index, group] : video.segments) {
    // Every segment covers at least one time step.
    const TimeStepIndex first = std::min(grid.find_first_step(start), time_step_count - 1);
    const TimeStepIndex end_index =
        std::clamp(grid.find_first_step(end), first + 1, time_step_count);
    for (TimeStepIndex time_step_index = first; time_step_index < end_index; ++time_step_index) {
      groups[time_step_index] = group;
      if (class_index && std::ranges::count(labels[time_step_index], *class_index) == 0) {
        labels[time_step_index].push_back(*class_index);
      }
    }
  }
  const auto get_tube_count = [&](TimeStepIndex time_step_index) {
    return video.tube_counts[time_step_index];
  };
  for (TimeStepIndex time_step_index = 0; time_step_index < time_step_count; ++time_step_index) {
    if (!groups[time_step_index]) continue;
    std::ranges::sort(labels[time_step_index]);
    strata[labels[time_step_index]].push_back(
        {index, time_step_index,
         grid.measure_motion(time_step_index, {0, time_step_count}, get_tube_count),
         *groups[time_step_index]});
  }
}

/// Counts, per class, the windows that satisfy `predicate(labels, window)`.
template <class Predicate>
std::vector<double> count_windows(const Strata& strata, std::size_t class_count,
                                  Predicate predicate) {
  std::vector<double> totals(class_count);
  for (const auto& [labels, windows] : strata) {
    for (const CandidateWindow& window : windows) {
      for (const int label : labels) totals[label] += predicate(labels, window) ? 1 : 0;
    }
  }
  return totals;
}

std::vector<double> count_windows_per_class(const Strata& strata, std::size_t class_count) {
  return count_windows(strata, class_count,
                       [](const Labels&, const CandidateWindow&) { return true; });
}

bool has_overlapping_classes(const Strata& strata, std::size_t class_count) {
  const std::vector<double> total_counts = count_windows_per_class(strata, class_count);
  const std::vector<double> overlap_counts =
      count_windows(strata, class_count,
                    [](const Labels& labels, const CandidateWindow&) { return labels.size() > 1; });
  for (std::size_t label = 0; label < class_count; ++label) {
    if (overlap_counts[label] > kMinOverlapFraction * total_counts[label]) return true;
  }
  return false;
}

/// Motion far below the lowest class median is noise or a compression artefact. If background was
/// annotated, the classifier learns this itself.
std::size_t compute_min_tube_count(const Strata& strata) {
  constexpr std::size_t kNoiseDivisor = 20;
  if (strata.contains({})) return kMinMovingTubeCount;
  std::optional<std::size_t> min_median;
  for (const auto& [labels, windows] : strata) {
    if (labels.size() != 1) continue;
    std::vector<std::size_t> motion_counts;
    for (const CandidateWindow& window : windows) motion_counts.push_back(window.moving_tube_count);
    const std::size_t median_count = compute_upper_median(std::move(motion_counts));
    min_median = std::min(min_median.value_or(median_count), median_count);
  }
  return std::max(min_median.value_or(0) / kNoiseDivisor, kMinMovingTubeCount);
}

/// Distributes the probability of a static window, in the annotated proportions, over background
/// and the classes that are often static.
std::vector<float> compute_static_scores(const Strata& strata, std::size_t class_count,
                                         std::size_t min_tube_count) {
  std::vector<float> scores(class_count);
  if (!strata.contains({})) return scores;
  const auto is_static = [&](const CandidateWindow& window) {
    return window.moving_tube_count < min_tube_count;
  };
  double total = 0;
  for (const auto& [labels, windows] : strata) total += std::ranges::count_if(windows, is_static);
  const std::vector<double> total_counts = count_windows_per_class(strata, class_count);
  const std::vector<double> static_counts = count_windows(
      strata, class_count,
      [&](const Labels&, const CandidateWindow& window) { return is_static(window); });
  for (std::size_t label = 0; label < scores.size(); ++label) {
    if (static_counts[label] > kMinStaticWindowFraction * total_counts[label])
      scores[label] = static_counts[label] / total;
  }
  return scores;
}

std::vector<float> compute_median_durations(std::span<const AnnotatedVideo> videos,
                                            std::size_t class_count) {
  std::vector<std::vector<float>> durations(class_count);
  for (const AnnotatedVideo& video : videos) {
    for (const auto& [start, end, class_index, group] : video.segments) {
      if (class_index) durations[*class_index].push_back(static_cast<float>(end - start));
    }
  }
  std::vector<float> medians(class_count);
  for (std::size_t label = 0; label < class_count; ++label) {
    if (!durations[label].empty())
      medians[label] = compute_upper_median(std::move(durations[label]));
  }
  return medians;
}

/// Validation holds out complete groups. If there are too few, as with one recording, each is split
/// into consecutive time ranges.
void ensure_min_group_count(Strata& strata) {
  constexpr std::size_t kMinGroupCount = 3;
  constexpr int kPartCount = 10;
  std::set<int> groups;
  std::map<std::size_t, std::pair<TimeStepIndex, TimeStepIndex>> extents;
  for (const auto& [labels, windows] : strata) {
    for (const CandidateWindow& window : windows) {
      groups.insert(window.group);
      auto& [first, last] =
          extents.try_emplace(window.video_index, window.time_step_index, 0).first->second;
      first = std::min(first, window.time_step_index);
      last = std::max(last, window.time_step_index);
    }
  }
  if (groups.size() >= kMinGroupCount) return;
  // The windows of shorter parts would overlap too much with those of adjacent parts.
  constexpr TimeStepIndex kMinPartLength = 30;
  for (auto& [labels, windows] : strata) {
    for (CandidateWindow& window : windows) {
      const auto [first, last] = extents[window.video_index];
      const TimeStepIndex part_length = std::max((last - first) / kPartCount + 1, kMinPartLength);
      window.group = window.group * kPartCount +
                     static_cast<int>((window.time_step_index - first) / part_length);
    }
  }
}

/// Small strata come first, so that their unused quota goes to the others.
void choose_windows(const Strata& strata, const WindowPlanOptions& options, WindowPlan& plan) {
  std::multimap<std::size_t, const Strata::value_type*> by_size;
  for (const auto& stratum : strata) by_size.emplace(stratum.second.size(), &stratum);
  std::size_t remaining_strata = strata.size();
  for (const auto& [size, stratum] : by_size) {
    const auto& [labels, windows] = *stratum;
    const std::size_t remaining_capacity = options.max_window_count - plan.windows.size();
    const std::size_t count = std::min(size, remaining_capacity / remaining_strata--);
    const bool is_background = labels.empty() && plan.has_background_class;
    for (std::size_t sample_index = 0; sample_index < count; ++sample_index) {
      const CandidateWindow& window = windows[(2 * sample_index + 1) * size / (2 * count)];
      plan.windows.push_back(
          {window.video_index, window.time_step_index, static_cast<double>(size) / count});
      plan.examples.push_back(
          {is_background ? Labels{static_cast<int>(options.class_count)} : labels, window.group,
           options.use_mirroring && sample_index % 2 == 1});
    }
  }
}

}  // namespace

WindowPlan plan_windows(std::span<const AnnotatedVideo> videos, const WindowGrid& grid,
                        const WindowPlanOptions& options) {
  Strata strata;
  for (std::size_t index = 0; index < videos.size(); ++index) {
    add_windows(videos[index], index, grid, strata);
  }
  WindowPlan plan;
  plan.overlapping = has_overlapping_classes(strata, options.class_count);
  plan.has_background_annotations = strata.contains({});
  const std::size_t min_tube_count = compute_min_tube_count(strata);
  plan.motion_gate = {static_cast<float>(min_tube_count),
                      compute_static_scores(strata, options.class_count, min_tube_count)};
  plan.median_durations = compute_median_durations(videos, options.class_count);

  for (auto& [labels, windows] : strata) {
    std::erase_if(windows, [&](const CandidateWindow& window) {
      return plan.motion_gate.is_static(window.moving_tube_count);
    });
  }
  std::erase_if(strata, [&](const Strata::value_type& stratum) {
    return stratum.second.empty() || (stratum.first.size() > 1 && !plan.overlapping);
  });
  plan.has_background_class = !plan.overlapping && strata.contains({});
  ensure_min_group_count(strata);
  choose_windows(strata, options, plan);
  return plan;
}

}  // namespace kinema
