#pragma once

#include <span>
#include <string>
#include <vector>

#include "kinema/dataset.h"
#include "kinema/events.h"
#include "kinema/metrics.h"

namespace kinema {

/// The true and detected events of one video. Only time within `annotated_intervals` is scored.
struct LabeledScan {
  /// Finite, sorted and disjoint.
  std::vector<ClipInterval> annotated_intervals;
  std::vector<Event> true_events;
  std::vector<Event> detected_events;
};

ScanMetrics compute_scan_metrics(std::span<const LabeledScan> scans,
                                 const std::vector<std::string>& class_names);

}  // namespace kinema
