#pragma once

#include <optional>
#include <span>
#include <vector>

#include "classify/classifier.h"
#include "table/window_grid.h"
#include "temporal/motion_gate.h"

namespace kinema {

/// Classes overlap if more than this fraction of one's windows has several labels. Less is
/// annotation imprecision.
inline constexpr double kMinOverlapFraction = 0.1;

/// An annotated interval of a video, in seconds.
struct AnnotatedSegment {
  double start = 0;
  double end = 0;
  /// None for background.
  std::optional<int> class_index;
  int group = 0;
};

struct AnnotatedVideo {
  std::vector<AnnotatedSegment> segments;
  /// The number of moving tubes in each time step.
  std::vector<std::uint32_t> tube_counts;
};

/// The training windows, and the parameters that can be fitted without encoding them.
struct WindowPlan {
  struct Window {
    std::size_t video_index;
    TimeStepIndex time_step_index;
    /// The number of windows with the same labels that it represents.
    double weight;
  };
  std::vector<Window> windows;
  /// One for each window. A background class, if any, follows the event classes.
  std::vector<TrainingExample> examples;

  bool overlapping = false;
  /// Whether any background was annotated, and whether it is a class of `examples`.
  bool has_background_annotations = false;
  bool has_background_class = false;
  MotionGate motion_gate;
  /// The median event duration of each class, in seconds.
  std::vector<float> median_durations;
};

struct WindowPlanOptions {
  std::size_t class_count;
  std::size_t max_window_count;
  /// Mirrors every second window.
  bool use_mirroring;
};

/// Stratified sampling: a window has the labels of its centre, and each label set gets an equal
/// quota, evenly spaced in time. So all windows of a rare class are used.
WindowPlan plan_windows(std::span<const AnnotatedVideo> videos, const WindowGrid& grid,
                        const WindowPlanOptions& options);

}  // namespace kinema
