#pragma once

#include <span>
#include <string>
#include <vector>

#include "kinema/events.h"

namespace kinema {

/// Keeps the segments in which a class's score was closest to 0.5.
class UncertaintySampler {
 public:
  /// `event_classes` must outlive the sampler.
  UncertaintySampler(const std::vector<std::string>& event_classes, std::size_t max_segment_count);

  void add(double start, double end, std::span<const float> scores);
  /// Returns the segments by descending uncertainty.
  std::vector<UncertainSegment> finish() &&;

 private:
  struct RankedSegment {
    double uncertainty;
    UncertainSegment segment;
  };

  void close_segment();

  const std::vector<std::string>& event_classes_;
  std::size_t max_segment_count_;
  std::vector<RankedSegment> ranked_segments_;
  /// The open segment: its times, and each class's uncertainty and score integrated over it.
  double start_ = 0;
  double end_ = 0;
  std::vector<double> uncertainty_sums_;
  std::vector<double> score_sums_;
};

}  // namespace kinema
