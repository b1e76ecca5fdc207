#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "features/salient_detector.h"
#include "kinema/findings.h"

namespace kinema::detectors {

/// Counts, per scale, the features and those that passed a test.
class PassRateCounter {
 public:
  explicit PassRateCounter(std::size_t scale_count)
      : passed_counts_(scale_count), feature_counts_(scale_count) {}

  void add(std::size_t scale, bool passed);
  double count_passed() const;
  double count_features() const;
  double count_features(std::size_t scale) const { return feature_counts_[scale]; }
  /// Returns nullopt for a scale without features.
  std::optional<double> compute_pass_rate(std::size_t scale) const;
  /// The mean over the scales that have features, so that the densest scale does not dominate.
  std::optional<double> compute_pass_rate() const;

 private:
  std::vector<double> passed_counts_;
  std::vector<double> feature_counts_;
};

/// Identifies a table row by its leading cells.
using RowKey = std::vector<ResultTable::Cell>;

RowKey make_scale_row_key(const SalientOptions& detector, std::size_t scale);
std::vector<ResultTable::Column> make_scale_columns();

/// Throws unless `value`, of the option `name`, is in [0, 1].
void check_fraction(std::string_view name, double value);

/// Means over videos, each identified by a table key, a row key and a detector index.
class ScoreAccumulator {
 public:
  /// An empty `value`, as for a video without features, does not affect the mean.
  void add(const std::string& table, const RowKey& row, std::size_t detector,
           std::optional<double> value);
  void merge(const ScoreAccumulator& other);

  /// Empty if no value was added.
  ResultTable::Cell compute_mean(const std::string& table, const RowKey& row,
                                 std::size_t detector) const;
  /// The half-width of the mean's 95% confidence interval, assuming independent videos.
  ResultTable::Cell compute_margin(const std::string& table, const RowKey& row,
                                   std::size_t detector) const;

  /// Appends one column per detector to `table`, which must have only the row-key columns, and adds
  /// its rows in insertion order.
  ResultTable fill_table(ResultTable table, std::span<const std::string> detectors,
                         ResultTable::Unit unit = ResultTable::Unit::kFraction) const;

 private:
  struct RunningSums {
    double count = 0;
    double value_sum = 0;
    double square_sum = 0;
  };

  void register_row(const std::string& table, const RowKey& row);
  RunningSums get_sums(const std::string& table, const RowKey& row, std::size_t detector) const;

  std::map<std::string, std::vector<RowKey>> rows_;
  std::map<std::tuple<std::string, RowKey, std::size_t>, RunningSums> sums_;
};

/// Plots each column of `table` after the first against the first, which must be numeric.
Plot make_table_plot(const ResultTable& table, std::string y_label);

/// Copies the columns `keys` of `summary`, whose rows start with a detector name, into the
/// headline.
void add_headline(const ResultTable& summary, const std::vector<std::string>& keys,
                  Findings& findings);

}  // namespace kinema::detectors
