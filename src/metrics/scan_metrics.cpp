#include "metrics/scan_metrics.h"

#include <algorithm>
#include <iterator>

#include "dataset/intervals.h"
#include "metrics/agreement.h"
#include "metrics/metrics.h"

namespace kinema {
namespace {

std::optional<double> compute_mean_of_present(const std::vector<std::optional<double>>& values) {
  double sum = 0;
  for (const std::optional<double>& value : values) sum += value.value_or(0);
  return compute_ratio(sum, std::ranges::count_if(values, &std::optional<double>::has_value));
}

/// Returns the label of each interval, in order of time.
std::vector<std::size_t> list_segment_labels(std::span<const Intervals> intervals_by_label) {
  std::vector<std::pair<double, std::size_t>> segments;
  for (std::size_t label = 0; label < intervals_by_label.size(); ++label) {
    for (const ClipInterval& interval : intervals_by_label[label])
      segments.emplace_back(interval.start, label);
  }
  std::ranges::sort(segments);
  std::vector<std::size_t> labels(segments.size());
  std::ranges::transform(segments, labels.begin(), [](const auto& pair) { return pair.second; });
  return labels;
}

double compute_temporal_iou(const ClipInterval& a, const ClipInterval& b) {
  return (std::min(a.end, b.end) - std::max(a.start, b.start)) /
         (std::max(a.end, b.end) - std::min(a.start, b.start));
}

/// Greedy matching in descending order of score: each detection is assigned the unmatched true
/// interval with the highest IoU, if that is at least `min_overlap`.
void match_events(const LabeledScan& labeled_scan, const std::string& label,
                  const Intervals& true_intervals, double min_overlap,
                  std::vector<RankedItem>& items) {
  std::vector<Event> detections;
  std::ranges::copy_if(labeled_scan.detected_events, std::back_inserter(detections),
                       [&](const Event& event) { return event.label == label; });
  std::ranges::stable_sort(detections, std::greater(), &Event::score);
  std::vector<char> is_matched(true_intervals.size());
  for (const Event& event : detections) {
    for (const ClipInterval& clipped :
         intersect_intervals({event.start, event.end}, labeled_scan.annotated_intervals)) {
      char* best_match_flag = nullptr;
      double best_overlap = min_overlap;
      auto other = std::ranges::upper_bound(true_intervals, clipped.start, {}, &ClipInterval::end);
      for (; other != true_intervals.end() && other->start < clipped.end; ++other) {
        const double overlap = compute_temporal_iou(clipped, *other);
        if (is_matched[other - true_intervals.begin()] != 0 || overlap < best_overlap) continue;
        best_match_flag = &is_matched[other - true_intervals.begin()];
        best_overlap = overlap;
      }
      if (best_match_flag != nullptr) *best_match_flag = 1;
      items.push_back({static_cast<float>(event.score), best_match_flag != nullptr});
    }
  }
}

EventMetrics compute_event_metrics(const std::vector<RankedItem>& items,
                                   std::size_t true_event_count) {
  const double true_positive_count = std::ranges::count_if(items, &RankedItem::is_relevant);
  // `compute_average_precision` counts only the matched true events, so its result is rescaled.
  return {compute_ratio(true_positive_count, items.size()),
          compute_ratio(true_positive_count, true_event_count),
          compute_ratio(2 * true_positive_count, items.size() + true_event_count),
          compute_ratio(compute_average_precision(items).value_or(0) * true_positive_count,
                        true_event_count)};
}

/// Totals over all videos for one class.
struct ClassScanAccumulator {
  double true_seconds = 0;
  std::size_t true_event_count = 0;
  std::array<std::vector<RankedItem>, kEventOverlaps.size()> items;

  void add(const LabeledScan& labeled_scan, const std::string& label,
           const Intervals& true_intervals) {
    true_seconds += sum_durations(true_intervals);
    true_event_count += true_intervals.size();
    for (std::size_t threshold_index = 0; threshold_index < items.size(); ++threshold_index) {
      match_events(labeled_scan, label, true_intervals, kEventOverlaps[threshold_index],
                   items[threshold_index]);
    }
  }

  ScanClassMetrics compute_class_metrics(const std::string& label,
                                         const TimeConfusion& confusion) const {
    ScanClassMetrics result{label,
                            true_seconds,
                            true_event_count,
                            confusion.compute_f1(),
                            {},
                            confusion.compute_kappa()};
    for (std::size_t threshold_index = 0; threshold_index < items.size(); ++threshold_index) {
      result.events[threshold_index] =
          compute_event_metrics(items[threshold_index], true_event_count);
    }
    return result;
  }
};

EventMetrics compute_pooled_event_metrics(const std::vector<ClassScanAccumulator>& accumulators,
                                          std::size_t threshold_index) {
  std::vector<RankedItem> items;
  std::size_t true_event_count = 0;
  std::vector<std::optional<double>> precisions;
  for (const ClassScanAccumulator& accumulator : accumulators) {
    std::ranges::copy(accumulator.items[threshold_index], std::back_inserter(items));
    true_event_count += accumulator.true_event_count;
    precisions.push_back(
        compute_event_metrics(accumulator.items[threshold_index], accumulator.true_event_count)
            .average_precision);
  }
  EventMetrics pooled_metrics = compute_event_metrics(items, true_event_count);
  pooled_metrics.average_precision = compute_mean_of_present(precisions);
  return pooled_metrics;
}

}  // namespace

ScanMetrics compute_scan_metrics(std::span<const LabeledScan> scans,
                                 const std::vector<std::string>& class_names) {
  ScanMetrics metrics;
  std::vector<ClassScanAccumulator> accumulators(class_names.size());
  TimeConfusion confusion;
  std::vector<std::optional<double>> edit_scores;
  for (const LabeledScan& labeled_scan : scans) {
    const auto& [annotated, true_events, detected_events] = labeled_scan;
    // Adjacent annotations of a label become one event, since a scan cannot separate them.
    const auto true_intervals = collect_label_intervals(true_events, class_names, annotated);
    const auto detected_intervals =
        collect_label_intervals(detected_events, class_names, annotated);
    for (std::size_t label = 0; label < class_names.size(); ++label)
      accumulators[label].add(labeled_scan, class_names[label], true_intervals[label]);
    confusion.add(annotated, true_intervals, detected_intervals);
    edit_scores.push_back(compute_edit_score(list_segment_labels(true_intervals),
                                             list_segment_labels(detected_intervals)));
    metrics.seconds += sum_durations(annotated);
  }
  metrics.video_count = scans.size();
  metrics.frame_accuracy = confusion.compute_accuracy();
  metrics.kappa = confusion.compute_kappa();
  metrics.edit_score = compute_mean_of_present(edit_scores);

  std::vector<std::optional<double>> frame_f1s;
  for (std::size_t label = 0; label < class_names.size(); ++label) {
    metrics.per_class.push_back(accumulators[label].compute_class_metrics(
        class_names[label], confusion.select_label(label)));
    frame_f1s.push_back(metrics.per_class.back().frame_f1);
  }
  metrics.mean_frame_f1 = compute_mean_of_present(frame_f1s);
  for (std::size_t threshold_index = 0; threshold_index < kEventOverlaps.size(); ++threshold_index)
    metrics.events[threshold_index] = compute_pooled_event_metrics(accumulators, threshold_index);
  return metrics;
}

}  // namespace kinema
