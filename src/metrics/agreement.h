#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "dataset/intervals.h"
#include "kinema/events.h"

namespace kinema {

/// Returns nullopt unless `denominator` is positive.
inline std::optional<double> compute_ratio(double numerator, double denominator) {
  return denominator > 0 ? std::optional(numerator / denominator) : std::nullopt;
}

/// Returns, for each of `labels`, the union of its events within `observed`.
std::vector<Intervals> collect_label_intervals(std::span<const Event> events,
                                               std::span<const std::string> labels,
                                               const Intervals& observed);

/// The confusion matrix of two annotations of the same time, in seconds. A category is a set of
/// simultaneous labels, and the empty set is background.
class TimeConfusion {
 public:
  /// `first[label]` and `second[label]` are the times of each label, all within `observed`.
  void add(const Intervals& observed, std::span<const Intervals> first,
           std::span<const Intervals> second);

  /// Returns the two-category matrix of whether `label` applies.
  TimeConfusion select_label(std::size_t label) const;

  double get_total_seconds() const;
  /// The fraction of time with equal label sets.
  std::optional<double> compute_accuracy() const;
  /// Cohen's kappa. Undefined if both annotations have one and the same category throughout.
  std::optional<double> compute_kappa() const;
  /// The F1 score of the categories other than background.
  std::optional<double> compute_f1() const;

 private:
  /// Sorted label indices.
  using LabelSet = std::vector<std::size_t>;

  std::map<std::pair<LabelSet, LabelSet>, double> seconds_;
};

/// One minus the Levenshtein distance over the longer length. Undefined if both are empty.
std::optional<double> compute_edit_score(std::span<const std::size_t> first,
                                         std::span<const std::size_t> second);

/// Two measurements of each item.
using MeasurementPairs = std::span<const std::pair<double, double>>;

/// Pearson's r. Undefined if either measurement is constant.
std::optional<double> compute_correlation(MeasurementPairs pairs);
/// Shrout and Fleiss's ICC(2,1): absolute agreement, which unlike r penalises bias. Undefined for
/// fewer than two items.
std::optional<double> compute_intraclass_correlation(MeasurementPairs pairs);

}  // namespace kinema
