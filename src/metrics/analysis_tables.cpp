#include "metrics/analysis_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "dataset/intervals.h"
#include "kinema/error.h"
#include "kinema/scan_files.h"
#include "metrics/agreement.h"

namespace kinema {
namespace {

using Cell = ResultTable::Cell;
using Unit = ResultTable::Unit;

constexpr double kMaxBinRowCount = 1'000'000;

Cell to_cell(std::optional<double> value) { return value ? Cell(*value) : Cell(); }

std::size_t find_label_index(const std::vector<std::string>& labels, const std::string& label) {
  return std::ranges::lower_bound(labels, label) - labels.begin();
}

/// Returns a table whose rows start with a recording and a subject.
ResultTable make_recording_table(std::string key, std::string title,
                                 std::vector<ResultTable::Column> columns) {
  columns.insert(columns.begin(), {{"path", "Recording"}, {"subject", "Subject"}});
  return {std::move(key), std::move(title), "", std::move(columns), {}};
}

/// The statistics of `scan --summary`, and the durations for their median.
class BehaviourStatistics {
 public:
  BehaviourStatistics(std::span<const Ethogram> ethograms, const std::vector<std::string>& labels)
      : statistics_(labels), durations_(labels.size()) {
    for (const Ethogram& ethogram : ethograms) {
      observed_seconds_ += sum_durations(ethogram.observed);
      for (const Event& event : ethogram.events) {
        // An event may span the time between two annotated ranges.
        const double seconds =
            sum_durations(intersect_intervals({event.start, event.end}, ethogram.observed));
        statistics_.event({event.start, event.start + seconds, event.label});
        durations_[find_label_index(labels, event.label)].push_back(seconds);
      }
    }
    for (std::vector<double>& durations : durations_) std::ranges::sort(durations);
  }

  double get_count(std::size_t label) const { return statistics_.rows()[label].count; }
  double get_seconds(std::size_t label) const { return statistics_.rows()[label].seconds; }
  Cell get_latency(std::size_t label) const { return to_cell(statistics_.rows()[label].latency); }
  double get_observed_seconds() const { return observed_seconds_; }

  Cell compute_mean(std::size_t label) const {
    return to_cell(compute_ratio(get_seconds(label), get_count(label)));
  }
  Cell compute_median(std::size_t label) const {
    const std::vector<double>& sorted = durations_[label];
    if (sorted.empty()) return {};
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
  }
  Cell compute_fraction(std::size_t label) const {
    return to_cell(compute_ratio(get_seconds(label), observed_seconds_));
  }

 private:
  EventStatistics statistics_;
  std::vector<std::vector<double>> durations_;
  double observed_seconds_ = 0;
};

/// Equal bins from time 0, of which the last includes its end.
struct TimeBins {
  /// Absorbs the rounding error of a time that is a multiple of `width`.
  static constexpr double kTolerance = 1e-9;

  static double count_bins(double end, double width) {
    return std::max(std::ceil(end / width - kTolerance), 1.0);
  }

  std::size_t find_bin(double time) const {
    return std::min(static_cast<std::size_t>(time / width + kTolerance), count - 1);
  }

  /// Adds to each of `seconds` the part of `intervals` in its bin.
  void add_intervals(const Intervals& intervals, std::vector<double>& seconds) const {
    for (const auto& [start, end, clamp] : intervals) {
      for (std::size_t bin = find_bin(start); bin <= find_bin(end); ++bin)
        seconds[bin] +=
            std::max(std::min(end, (bin + 1) * width) - std::max(start, bin * width), 0.0);
    }
  }

  double width = 0;
  std::size_t count = 0;
};

void append_bin_rows(const Ethogram& ethogram, const std::vector<std::string>& labels,
                     const TimeBins& bins, ResultTable& table) {
  std::vector<double> observed_seconds(bins.count);
  bins.add_intervals(ethogram.observed, observed_seconds);
  std::vector counts(labels.size(), std::vector<double>(bins.count));
  std::vector seconds = counts;
  for (const Event& event : ethogram.events) {
    const std::size_t label = find_label_index(labels, event.label);
    ++counts[label][bins.find_bin(event.start)];
    bins.add_intervals(intersect_intervals({event.start, event.end}, ethogram.observed),
                       seconds[label]);
  }
  for (std::size_t label = 0; label < labels.size(); ++label) {
    for (std::size_t bin = 0; bin < bins.count; ++bin) {
      table.rows.push_back({ethogram.name, ethogram.subject, labels[label], bin * bins.width,
                            (bin + 1) * bins.width, counts[label][bin], seconds[label][bin],
                            observed_seconds[bin]});
    }
  }
}

/// Whether no unobserved time separates the end of `previous` from the start of `next`.
bool is_transition_observed(const Event& previous, const Event& next, const Intervals& observed) {
  return subtract_intervals({previous.end, std::max(previous.end, next.start)}, observed).empty();
}

std::vector<Intervals> collect_kappa_intervals(const Ethogram& ethogram,
                                               const std::vector<std::string>& labels,
                                               double point_window) {
  std::vector<Event> events = ethogram.events;
  for (Event& event : events) {
    if (event.start < event.end) continue;
    event.start -= point_window / 2;
    event.end += point_window / 2;
  }
  return collect_label_intervals(events, labels, ethogram.observed);
}

/// The totals of both annotations, in each recording.
struct PairedTotals {
  std::vector<std::pair<double, double>> seconds;
  double first_count = 0;
  double other_count = 0;
};

std::vector<Cell> make_agreement_row(const std::string& label, std::optional<double> kappa,
                                     const PairedTotals& totals) {
  double first_seconds = 0;
  double other_seconds = 0;
  double absolute_difference = 0;
  for (const auto& [first, other] : totals.seconds) {
    first_seconds += first;
    other_seconds += other;
    absolute_difference += std::abs(first - other);
  }
  return {label,
          to_cell(kappa),
          totals.first_count,
          totals.other_count,
          first_seconds,
          other_seconds,
          absolute_difference / totals.seconds.size(),
          to_cell(compute_correlation(totals.seconds)),
          to_cell(compute_intraclass_correlation(totals.seconds))};
}

Agreement make_empty_agreement() {
  std::vector<ResultTable::Column> columns = {{"label", "Behaviour"},
                                              {"kappa", "Kappa", Unit::kNumber},
                                              {"count", "Events", Unit::kCount},
                                              {"other_count", "Other", Unit::kCount},
                                              {"total_time", "Time", Unit::kSeconds},
                                              {"other_total_time", "Other", Unit::kSeconds}};
  Agreement agreement;
  agreement.by_recording = make_recording_table("comparison", "Agreement by recording", columns);
  columns.insert(columns.end(), {{"mean_absolute_difference", "MAD", Unit::kSeconds},
                                 {"correlation", "r", Unit::kNumber},
                                 {"icc", "ICC", Unit::kNumber}});
  agreement.by_label = {"agreement",
                        "Agreement",
                        "The last three columns compare the total times of each recording: their "
                        "mean absolute difference, Pearson's correlation and ICC(2,1).",
                        std::move(columns),
                        {}};
  return agreement;
}

}  // namespace

ResultTable make_summary_table(std::span<const Ethogram> ethograms,
                               const std::vector<std::string>& labels) {
  ResultTable table = make_recording_table("summary", "Each recording",
                                           {{"label", "Behaviour"},
                                            {"count", "Events", Unit::kCount},
                                            {"total_time", "Total time", Unit::kSeconds},
                                            {"latency", "Latency", Unit::kSeconds},
                                            {"mean_duration", "Mean", Unit::kSeconds},
                                            {"median_duration", "Median", Unit::kSeconds},
                                            {"observed_time", "Observed", Unit::kSeconds},
                                            {"fraction", "Of the time", Unit::kFraction}});
  for (const Ethogram& ethogram : ethograms) {
    const BehaviourStatistics statistics({&ethogram, 1}, labels);
    for (std::size_t label = 0; label < labels.size(); ++label) {
      table.rows.push_back({ethogram.name, ethogram.subject, labels[label],
                            statistics.get_count(label), statistics.get_seconds(label),
                            statistics.get_latency(label), statistics.compute_mean(label),
                            statistics.compute_median(label), statistics.get_observed_seconds(),
                            statistics.compute_fraction(label)});
    }
  }
  return table;
}

ResultTable make_totals_table(std::span<const Ethogram> ethograms,
                              const std::vector<std::string>& labels) {
  ResultTable table{"totals",
                    "Totals",
                    "Over all recordings and subjects. Means and medians are of event durations.",
                    {{"label", "Behaviour"},
                     {"count", "Events", Unit::kCount},
                     {"total_time", "Total time", Unit::kSeconds},
                     {"mean_duration", "Mean", Unit::kSeconds},
                     {"median_duration", "Median", Unit::kSeconds},
                     {"fraction", "Of the time", Unit::kFraction}},
                    {}};
  const BehaviourStatistics statistics(ethograms, labels);
  for (std::size_t label = 0; label < labels.size(); ++label) {
    table.rows.push_back({labels[label], statistics.get_count(label), statistics.get_seconds(label),
                          statistics.compute_mean(label), statistics.compute_median(label),
                          statistics.compute_fraction(label)});
  }
  return table;
}

ResultTable make_bins_table(std::span<const Ethogram> ethograms,
                            const std::vector<std::string>& labels, double bin_seconds) {
  double row_count = 0;
  for (const Ethogram& ethogram : ethograms)
    row_count += TimeBins::count_bins(ethogram.end, bin_seconds) * std::max(std::ssize(labels), 1L);
  if (row_count > kMaxBinRowCount) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("time bins of {} s give {:.0f} rows, and the limit is {:.0f}",
                            bin_seconds, row_count, kMaxBinRowCount),
                "bin_width");
  }
  ResultTable table = make_recording_table("bins", "Time bins",
                                           {{"label", "Behaviour"},
                                            {"bin_start", "Start", Unit::kSeconds},
                                            {"bin_end", "End", Unit::kSeconds},
                                            {"count", "Events", Unit::kCount},
                                            {"total_time", "Total time", Unit::kSeconds},
                                            {"observed_time", "Observed", Unit::kSeconds}});
  for (const Ethogram& ethogram : ethograms) {
    const auto bin_count =
        static_cast<std::size_t>(TimeBins::count_bins(ethogram.end, bin_seconds));
    append_bin_rows(ethogram, labels, {bin_seconds, bin_count}, table);
  }
  return table;
}

ResultTable make_transitions_table(std::span<const Ethogram> ethograms) {
  ResultTable table = make_recording_table("transitions", "Transitions",
                                           {{"from_label", "From"},
                                            {"to_label", "To"},
                                            {"count", "Count", Unit::kCount},
                                            {"probability", "Probability", Unit::kFraction}});
  for (const Ethogram& ethogram : ethograms) {
    std::map<std::pair<std::string, std::string>, double> counts;
    std::map<std::string, double> outgoing_counts;
    for (std::size_t index = 1; index < ethogram.events.size(); ++index) {
      const Event& previous = ethogram.events[index - 1];
      if (!is_transition_observed(previous, ethogram.events[index], ethogram.observed)) continue;
      ++counts[{previous.label, ethogram.events[index].label}];
      ++outgoing_counts[previous.label];
    }
    for (const auto& [pair, count] : counts) {
      table.rows.push_back({ethogram.name, ethogram.subject, pair.first, pair.second, count,
                            count / outgoing_counts[pair.first]});
    }
  }
  return table;
}

Agreement compute_agreement(std::vector<EthogramPair> pairs, const std::vector<std::string>& labels,
                            double point_window) {
  Agreement agreement = make_empty_agreement();
  TimeConfusion pooled_confusion;
  // The last entry is the sum over labels.
  std::vector<PairedTotals> totals(labels.size() + 1,
                                   {std::vector(pairs.size(), std::pair(0.0, 0.0))});
  for (std::size_t pair_index = 0; pair_index < pairs.size(); ++pair_index) {
    const auto& [first, other] = pairs[pair_index];
    const auto first_intervals = collect_kappa_intervals(first, labels, point_window);
    const auto other_intervals = collect_kappa_intervals(other, labels, point_window);
    TimeConfusion confusion;
    for (TimeConfusion* target : {&confusion, &pooled_confusion})
      target->add(first.observed, first_intervals, other_intervals);

    const BehaviourStatistics first_statistics({&first, 1}, labels);
    const BehaviourStatistics other_statistics({&other, 1}, labels);
    for (std::size_t label = 0; label < labels.size(); ++label) {
      agreement.by_recording.rows.push_back(
          {first.name, first.subject.empty() ? other.subject : first.subject, labels[label],
           to_cell(confusion.select_label(label).compute_kappa()),
           first_statistics.get_count(label), other_statistics.get_count(label),
           first_statistics.get_seconds(label), other_statistics.get_seconds(label)});
      for (PairedTotals* target : {&totals[label], &totals.back()}) {
        target->seconds[pair_index].first += first_statistics.get_seconds(label);
        target->seconds[pair_index].second += other_statistics.get_seconds(label);
        target->first_count += first_statistics.get_count(label);
        target->other_count += other_statistics.get_count(label);
      }
    }
  }
  agreement.kappa = pooled_confusion.compute_kappa();
  agreement.frame_accuracy = pooled_confusion.compute_accuracy();
  agreement.seconds = pooled_confusion.get_total_seconds();
  for (std::size_t label = 0; label < labels.size(); ++label) {
    agreement.by_label.rows.push_back(make_agreement_row(
        labels[label], pooled_confusion.select_label(label).compute_kappa(), totals[label]));
  }
  auto& overall_row = agreement.by_label.rows.emplace_back(
      make_agreement_row("(all)", agreement.kappa, totals.back()));
  // Sums over all labels agree however wrong the labels are, so they are not compared.
  std::fill(overall_row.end() - 3, overall_row.end(), Cell());
  agreement.pairs = std::move(pairs);
  return agreement;
}

}  // namespace kinema
