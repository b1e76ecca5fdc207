#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace kinema {

struct ClassMetrics {
  /// The number of test clips of this class.
  std::size_t clip_count = 0;
  /// The number of those without a predicted label. The confusion matrix excludes them.
  std::size_t unlabelled_count = 0;
  /// None for a class that was never predicted.
  std::optional<double> precision;
  /// None for a class without test clips.
  std::optional<double> recall;
  std::optional<double> average_precision;
};

/// A 95% confidence interval. It accounts for the correlation of clips within a group.
struct ConfidenceInterval {
  double low = 0;
  double high = 1;
};

/// The metrics of a class when it is predicted for every clip with a score of at least `threshold`.
struct CurvePoint {
  double threshold = 0;
  double recall = 0;
  double precision = 0;
};

/// Fractions are from 0 to 1. A clip without a predicted label counts as an error, and means are
/// over the classes that have test clips.
struct Metrics {
  /// The fraction of clips whose most likely label is one of their true labels.
  double accuracy = 0;
  /// The mean of the classes' recalls.
  double mean_class_accuracy = 0;
  double mean_average_precision = 0;
  std::vector<ClassMetrics> per_class;
  /// Counts of clips, as `confusion[true class][predicted class]`.
  std::vector<std::vector<std::size_t>> confusion;
  ConfidenceInterval accuracy_interval{};
  ConfidenceInterval mean_class_accuracy_interval{};
};

/// The intersection-over-union thresholds at which a detected event matches a true event.
inline constexpr std::array kEventOverlaps = {0.3, 0.5, 0.1, 0.25};
/// The indices of `kEventOverlaps` in ascending order of overlap.
inline constexpr std::array<std::size_t, kEventOverlaps.size()> kEventOverlapOrder = {2, 3, 0, 1};

/// Each is missing where it would divide by zero.
struct EventMetrics {
  std::optional<double> precision;
  std::optional<double> recall;
  std::optional<double> f1;
  std::optional<double> average_precision;
};

struct ScanClassMetrics {
  std::string label;
  /// The total annotated duration. Adjacent annotations count as one event.
  double seconds = 0;
  std::size_t annotated_event_count = 0;
  /// None for a class that was neither annotated nor detected.
  std::optional<double> frame_f1;
  /// At each of `kEventOverlaps`.
  std::array<EventMetrics, kEventOverlaps.size()> events;
  /// Cohen's kappa of whether the class applies.
  std::optional<double> kappa{};
};

/// The agreement of scans with annotations, within annotated ranges. Frames are weighted by
/// duration.
struct ScanMetrics {
  std::size_t video_count = 0;
  double seconds = 0;
  /// The fraction of frames whose label set is exactly the true one (empty for background).
  std::optional<double> frame_accuracy;
  std::optional<double> mean_frame_f1;
  /// Pooled over all events, except average precision, which is the mean over classes.
  std::array<EventMetrics, kEventOverlaps.size()> events;
  std::vector<ScanClassMetrics> per_class;
  /// Cohen's kappa, with each set of simultaneous labels as a category.
  std::optional<double> kappa{};
  /// The segmental edit score from 0 to 1, without background, as the mean over videos.
  std::optional<double> edit_score{};
};

}  // namespace kinema
