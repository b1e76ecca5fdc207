#include "metrics/agreement.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace kinema {
namespace {

/// The start or end of a label in one of two annotations, or of the observed time.
struct Boundary {
  enum Track : std::size_t { kFirst, kSecond, kObserved };

  double time = 0;
  Track track = kFirst;
  std::size_t label = 0;
};

void append_boundaries(std::span<const Intervals> intervals_by_label, Boundary::Track track,
                       std::vector<Boundary>& boundaries) {
  for (std::size_t label = 0; label < intervals_by_label.size(); ++label) {
    for (const ClipInterval& interval : intervals_by_label[label]) {
      boundaries.push_back({interval.start, track, label});
      boundaries.push_back({interval.end, track, label});
    }
  }
}

/// The means, and the sums of products of deviations from them.
struct PairMoments {
  explicit PairMoments(MeasurementPairs pairs) {
    // Welford's update, which gives exactly 0 for constant values.
    for (double count = 0; const auto& [x, y] : pairs) {
      const double delta_x = x - mean_x;
      const double delta_y = y - mean_y;
      mean_x += delta_x / ++count;
      mean_y += delta_y / count;
      xx += delta_x * (x - mean_x);
      yy += delta_y * (y - mean_y);
      xy += delta_x * (y - mean_y);
    }
  }

  double mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
};

}  // namespace

std::vector<Intervals> collect_label_intervals(std::span<const Event> events,
                                               std::span<const std::string> labels,
                                               const Intervals& observed) {
  std::vector<Intervals> intervals_by_label(labels.size());
  for (const Event& event : events) {
    const std::size_t label = std::ranges::find(labels, event.label) - labels.begin();
    if (label == labels.size()) continue;
    for (const ClipInterval& part : intersect_intervals({event.start, event.end}, observed))
      intervals_by_label[label].push_back(part);
  }
  for (Intervals& intervals : intervals_by_label) intervals = merge_intervals(std::move(intervals));
  return intervals_by_label;
}

void TimeConfusion::add(const Intervals& observed, std::span<const Intervals> first,
                        std::span<const Intervals> second) {
  std::vector<Boundary> boundaries;
  append_boundaries(first, Boundary::kFirst, boundaries);
  append_boundaries(second, Boundary::kSecond, boundaries);
  append_boundaries({&observed, 1}, Boundary::kObserved, boundaries);
  std::ranges::sort(boundaries, {}, &Boundary::time);

  std::array<LabelSet, 3> active;
  double previous_time = 0;
  for (const auto& [time, track, label] : boundaries) {
    if (time > previous_time && !active[Boundary::kObserved].empty())
      seconds_[{active[Boundary::kFirst], active[Boundary::kSecond]}] += time - previous_time;
    previous_time = time;
    // The intervals of a label are disjoint, so each of its boundaries toggles it.
    LabelSet& labels = active[track];
    if (std::erase(labels, label) == 0)
      labels.insert(std::ranges::lower_bound(labels, label), label);
  }
}

TimeConfusion TimeConfusion::select_label(std::size_t label) const {
  const auto select = [&](const LabelSet& labels) {
    return std::ranges::binary_search(labels, label) ? LabelSet{label} : LabelSet{};
  };
  TimeConfusion binary;
  for (const auto& [categories, seconds] : seconds_)
    binary.seconds_[{select(categories.first), select(categories.second)}] += seconds;
  return binary;
}

double TimeConfusion::get_total_seconds() const {
  double total = 0;
  for (const auto& [categories, seconds] : seconds_) total += seconds;
  return total;
}

std::optional<double> TimeConfusion::compute_accuracy() const {
  double equal_seconds = 0;
  for (const auto& [categories, seconds] : seconds_)
    equal_seconds += categories.first == categories.second ? seconds : 0;
  return compute_ratio(equal_seconds, get_total_seconds());
}

std::optional<double> TimeConfusion::compute_kappa() const {
  if (seconds_.empty()) return std::nullopt;
  const double total = get_total_seconds();
  std::map<LabelSet, std::pair<double, double>> marginals;
  for (const auto& [categories, seconds] : seconds_) {
    marginals[categories.first].first += seconds / total;
    marginals[categories.second].second += seconds / total;
  }
  // kappa = (p_observed - p_chance) / (1 - p_chance)
  double chance = 0;
  for (const auto& [category, fractions] : marginals) chance += fractions.first * fractions.second;
  return compute_ratio(compute_accuracy().value_or(0) - chance, 1 - chance);
}

std::optional<double> TimeConfusion::compute_f1() const {
  double equal_seconds = 0;
  double labelled_seconds = 0;
  for (const auto& [categories, seconds] : seconds_) {
    const double labelled = seconds * (!categories.first.empty() + !categories.second.empty());
    labelled_seconds += labelled;
    equal_seconds += categories.first == categories.second ? labelled : 0;
  }
  return compute_ratio(equal_seconds, labelled_seconds);
}

std::optional<double> compute_edit_score(std::span<const std::size_t> first,
                                         std::span<const std::size_t> second) {
  std::vector<std::size_t> distances(second.size() + 1);
  std::iota(distances.begin(), distances.end(), 0);
  for (const std::size_t label : first) {
    std::size_t diagonal = distances[0]++;
    for (std::size_t index = 0; index < second.size(); ++index) {
      const std::size_t distance = std::min(
          {distances[index] + 1, distances[index + 1] + 1, diagonal + (label != second[index])});
      diagonal = std::exchange(distances[index + 1], distance);
    }
  }
  const std::size_t length = std::max(first.size(), second.size());
  return compute_ratio(length - distances.back(), length);
}

std::optional<double> compute_correlation(MeasurementPairs pairs) {
  const PairMoments moments(pairs);
  return compute_ratio(moments.xy, std::sqrt(moments.xx * moments.yy));
}

std::optional<double> compute_intraclass_correlation(MeasurementPairs pairs) {
  if (pairs.size() < 2) return std::nullopt;
  const PairMoments moments(pairs);
  const double n = pairs.size();
  // The mean squares of a two-way analysis of variance, with n items and two raters.
  const double items = (moments.xx + moments.yy + 2 * moments.xy) / (2 * (n - 1));
  const double residual = (moments.xx + moments.yy - 2 * moments.xy) / (2 * (n - 1));
  const double raters = n * std::pow(moments.mean_x - moments.mean_y, 2) / 2;
  return compute_ratio(items - residual, items + residual + 2 * (raters - residual) / n);
}

}  // namespace kinema
