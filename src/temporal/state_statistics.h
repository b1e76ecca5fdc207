#pragma once

#include <span>
#include <vector>

#include "temporal/step_labels.h"

namespace kinema {

/// What the annotations alone say of each state.
struct StateStatistics {
  std::vector<double> step_counts;
  /// As ContextModel takes them, less kRejectionLogit.
  Matrix state_parameters;
  Matrix transitions;
  Matrix exclusions;
  /// Of all classes, without background.
  std::size_t segment_count = 0;
};

/// `labels` has those of each slice.
StateStatistics compute_state_statistics(std::span<const AnnotatedSlice> slices,
                                         std::span<const StepLabels> labels,
                                         const TableLayout& layout, LabelChains chains);

}  // namespace kinema
