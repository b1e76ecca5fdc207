#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "kinema/events.h"

namespace kinema::report {

/// Aggregates a scan for the report in bounded memory. The time resolution decreases as the scan
/// gets longer.
class ScanAggregator : public ScanListener {
 public:
  static constexpr std::size_t kMaxBinCount = 1024;
  static constexpr std::size_t kMaxSegmentCount = 400;
  static constexpr std::size_t kMaxTopEvents = 12;
  static constexpr std::size_t kMaxFirstEvents = 500;

  /// One event, or several that are too close to draw separately.
  struct MergedSegment {
    double start = 0;
    double end = 0;
    std::size_t event_count = 0;
    /// The total duration of the merged events.
    double event_seconds = 0;
  };

  /// Score statistics of the time steps whose midpoints are in one time bin.
  struct ScoreBin {
    double score_sum = 0;
    float max_score = 0;
    std::size_t time_step_count = 0;
  };

  struct ClassTimeline {
    std::string label;
    std::vector<MergedSegment> segments{};
    std::vector<ScoreBin> bins{};
    /// Sorted by descending score.
    std::vector<Event> top_events{};
    /// An event is merged into the last segment if the result lasts at most this many seconds.
    double merge_seconds = 0;
  };

  /// Without `origin_seconds`, the origin is the start of the first time step or gap.
  explicit ScanAggregator(const std::vector<std::string>& class_names,
                          std::optional<double> origin_seconds = {});

  void event(const Event& received) override;
  void moment(const Moment& time_step) override;
  void gap(const Gap& received) override;

  const std::vector<ClassTimeline>& timelines() const { return timelines_; }
  /// The unobserved intervals, merged like events.
  const std::vector<MergedSegment>& gaps() const { return gaps_.segments; }
  /// In the order in which they became final.
  const std::vector<Event>& first_events() const { return first_events_; }
  /// In scan time. All other times are relative to it.
  double origin_seconds() const { return origin_seconds_.value_or(0); }
  double bin_seconds() const { return bin_seconds_; }

 private:
  void double_bin_width();

  std::vector<ClassTimeline> timelines_;
  ClassTimeline gaps_;
  std::vector<Event> first_events_;
  std::optional<double> origin_seconds_;
  double bin_seconds_ = 0;
};

}  // namespace kinema::report
