#pragma once

#include "kinema/findings.h"
#include "kinema/metrics.h"

namespace kinema {

/// Appends the metric columns that are common to all recipe comparison tables.
inline void add_metric_columns(ResultTable& table) {
  constexpr auto kFraction = ResultTable::Unit::kFraction;
  table.columns.insert(table.columns.end(), {{"mean_class_accuracy", "Accuracy", kFraction},
                                             {"low", "95% from", kFraction},
                                             {"high", "to", kFraction},
                                             {"map", "mAP", kFraction}});
}

/// Appends `metrics` to the last row of `table`, in the order of `add_metric_columns`.
inline void add_metric_cells(ResultTable& table, const Metrics& metrics) {
  const auto [low, high] = metrics.mean_class_accuracy_interval;
  std::vector<ResultTable::Cell>& row = table.rows.back();
  row.insert(row.end(), {metrics.mean_class_accuracy, low, high, metrics.mean_average_precision});
}

}  // namespace kinema
