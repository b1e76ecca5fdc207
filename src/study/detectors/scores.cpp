#include "study/detectors/scores.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/throw_error.h"

namespace kinema::detectors {

void PassRateCounter::add(std::size_t scale, bool passed) {
  passed_counts_[scale] += passed ? 1 : 0;
  ++feature_counts_[scale];
}

double PassRateCounter::count_passed() const {
  return std::reduce(passed_counts_.begin(), passed_counts_.end());
}

double PassRateCounter::count_features() const {
  return std::reduce(feature_counts_.begin(), feature_counts_.end());
}

std::optional<double> PassRateCounter::compute_pass_rate(std::size_t scale) const {
  if (feature_counts_[scale] == 0) return std::nullopt;
  return passed_counts_[scale] / feature_counts_[scale];
}

std::optional<double> PassRateCounter::compute_pass_rate() const {
  if (count_features() == 0) return std::nullopt;
  double sum = 0;
  for (std::size_t scale = 0; scale < feature_counts_.size(); ++scale)
    sum += compute_pass_rate(scale).value_or(0);
  return sum / (std::ssize(feature_counts_) - std::ranges::count(feature_counts_, 0));
}

RowKey make_scale_row_key(const SalientOptions& detector, std::size_t scale) {
  const auto round_to_hundredths = [](double value) { return std::round(100 * value) / 100; };
  return {round_to_hundredths(detector.scale_space.sigmas[detector.get_level(scale)]),
          round_to_hundredths(detector.scale_space.taus[detector.get_time_scale(scale)])};
}

std::vector<ResultTable::Column> make_scale_columns() {
  return {{"sigma", "Sigma", ResultTable::Unit::kNumber},
          {"tau", "Tau", ResultTable::Unit::kNumber}};
}

void check_fraction(std::string_view name, double value) {
  const bool is_fraction = value >= 0 && value <= 1;
  if (!is_fraction)
    throw_error(ErrorCode::kInvalidArgument, "{} is {}; it must be from 0 to 1", name, value);
}

void ScoreAccumulator::register_row(const std::string& table, const RowKey& row) {
  if (std::ranges::count(rows_[table], row) == 0) rows_[table].push_back(row);
}

void ScoreAccumulator::add(const std::string& table, const RowKey& row, std::size_t detector,
                           std::optional<double> value) {
  register_row(table, row);
  if (!value) return;
  RunningSums& sums = sums_[{table, row, detector}];
  sums = {sums.count + 1, sums.value_sum + *value, sums.square_sum + *value * *value};
}

void ScoreAccumulator::merge(const ScoreAccumulator& other) {
  for (const auto& [table, rows] : other.rows_) {
    for (const RowKey& row : rows) register_row(table, row);
  }
  for (const auto& [key, other_sums] : other.sums_) {
    RunningSums& sums = sums_[key];
    sums = {sums.count + other_sums.count, sums.value_sum + other_sums.value_sum,
            sums.square_sum + other_sums.square_sum};
  }
}

ScoreAccumulator::RunningSums ScoreAccumulator::get_sums(const std::string& table,
                                                         const RowKey& row,
                                                         std::size_t detector) const {
  const auto entry = sums_.find({table, row, detector});
  return entry == sums_.end() ? RunningSums() : entry->second;
}

ResultTable::Cell ScoreAccumulator::compute_mean(const std::string& table, const RowKey& row,
                                                 std::size_t detector) const {
  const auto [count, value_sum, square_sum] = get_sums(table, row, detector);
  if (count == 0) return {};
  return value_sum / count;
}

ResultTable::Cell ScoreAccumulator::compute_margin(const std::string& table, const RowKey& row,
                                                   std::size_t detector) const {
  const auto [count, value_sum, square_sum] = get_sums(table, row, detector);
  if (count < 2) return {};
  const double variance = std::max(square_sum - value_sum * value_sum / count, 0.0) / (count - 1);
  return 1.96 * std::sqrt(variance / count);
}

ResultTable ScoreAccumulator::fill_table(ResultTable table, std::span<const std::string> detectors,
                                         ResultTable::Unit unit) const {
  for (const std::string& name : detectors) table.columns.push_back({name, name, unit});
  const auto rows = rows_.find(table.key);
  if (rows == rows_.end()) return table;
  for (const RowKey& row_key : rows->second) {
    RowKey& row = table.rows.emplace_back(row_key);
    for (std::size_t detector = 0; detector < detectors.size(); ++detector) {
      row.push_back(compute_mean(table.key, row_key, detector));
    }
  }
  return table;
}

Plot make_table_plot(const ResultTable& table, std::string y_label) {
  Plot plot{table.title, table.caption, table.columns.front().title, std::move(y_label), {}};
  for (std::size_t column = 1; column < table.columns.size(); ++column) {
    Plot::Line line{table.columns[column].title, {}, {}};
    for (const RowKey& row : table.rows) {
      if (const double* value = std::get_if<double>(&row[column])) {
        line.x.push_back(std::get<double>(row.front()));
        line.y.push_back(*value);
      }
    }
    plot.lines.push_back(std::move(line));
  }
  return plot;
}

void add_headline(const ResultTable& summary, const std::vector<std::string>& keys,
                  Findings& findings) {
  for (std::size_t column = 1; column < summary.columns.size(); ++column) {
    const std::string& key = summary.columns[column].key;
    if (std::ranges::count(keys, key) == 0) continue;
    std::map<std::string, double>& values = findings.headline[key];
    for (const RowKey& row : summary.rows) {
      if (const double* value = std::get_if<double>(&row[column])) {
        values[std::get<std::string>(row.front())] = *value;
      }
    }
  }
}

}  // namespace kinema::detectors
