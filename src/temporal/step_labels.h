#pragma once

#include <span>
#include <vector>

#include "table/packed_rows.h"
#include "temporal/label_chains.h"
#include "temporal/window_plan.h"

namespace kinema {

/// Part of a feature table, and the annotations of its video. Time outside them is unknown.
struct AnnotatedSlice {
  const TableSlice* table;
  std::vector<AnnotatedSegment> segments;
};

inline constexpr int kUnknownState = -1;

/// Consecutive time steps with one state.
struct StateRun {
  int state;
  std::size_t first_step;
  std::size_t end_step;
};

/// The annotations of one slice by time step.
struct StepLabels {
  /// For each chain and step, a state or kUnknownState.
  std::vector<std::vector<int>> states;
  /// For each step.
  std::vector<int> groups;

  /// Includes the unknown runs.
  std::vector<StateRun> list_runs(std::size_t chain) const;
};

/// Whether over a tenth of some class's annotated time overlaps another class. Less is taken for
/// imprecise annotation.
bool has_overlapping_classes(std::span<const AnnotatedSlice> slices, std::size_t class_count);

/// A step has the labels of its centre, and every segment labels at least one step. Where exclusive
/// classes overlap, the later start wins.
StepLabels label_steps(const AnnotatedSlice& slice, std::size_t step_count, double step_seconds,
                       LabelChains chains);

}  // namespace kinema
