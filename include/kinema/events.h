#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kinema {

/// An interval of a video in which a class occurs. Times are in seconds.
struct Event {
  enum class Status {
    /// The event has probably started; `end` is the latest known time. The next event with this
    /// label resolves it: a final event, whose start may differ, or a withdrawal.
    kProvisional,
    kFinal,
    /// The provisional event with this label was a false positive.
    kWithdrawn,
  };

  double start = 0;
  double end = 0;
  std::string label;
  /// The mean of the label's scores over the interval.
  double score = 0;
  Status status = Status::kFinal;

  bool operator==(const Event&) const = default;
};

/// One time step of a scan, with the unsmoothed scores of the window centred on it.
struct Moment {
  double start = 0;
  double end = 0;
  /// From 0 to 1, for each of `Model::behaviours`, in their order.
  std::vector<float> scores;
};

/// An interval in which no frames arrived: an outage of a live source or a pause in a file.
struct Gap {
  double start = 0;
  double end = 0;
};

/// The label of a `Gap` in event files. It is never a class.
inline constexpr std::string_view kUnobservedLabel = "unobserved";

/// Receives a scan's results as they are produced. Calls never overlap, but may come from any
/// thread. An exception thrown by a call ends the scan and propagates to its caller.
class ScanListener {
 public:
  virtual ~ScanListener() = default;

  /// Final events of one label come in order and never overlap. Nor do those of different labels,
  /// unless the model was trained on overlapping labels.
  virtual void event(const Event& /*event*/) {}
  virtual void moment(const Moment& /*moment*/) {}
  /// Follows the events and time steps before the gap. None of them overlaps it.
  virtual void gap(const Gap& /*gap*/) {}
};

/// An interval with scores near the decision threshold, suggested for manual review.
struct UncertainSegment {
  double start = 0;
  double end = 0;
  /// The class closest to the threshold, and its mean score.
  std::string label;
  double score = 0;
};

struct ScanResult {
  /// The time at which the video ended.
  double duration = 0;
  /// Sorted by descending uncertainty.
  std::vector<UncertainSegment> uncertain_segments;
};

}  // namespace kinema
