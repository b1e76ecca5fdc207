#include "temporal/uncertainty_sampler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kinema {
namespace {

/// Corresponds to odds of 7 to 1. More confident time steps are ignored.
constexpr float kMinUncertainty = 0.25;
/// Keeps segments short enough for quick manual review.
constexpr double kMaxSegmentSeconds = 10;

/// Returns the class whose score is closest to 0.5, and its uncertainty from 0 to 1.
std::pair<std::size_t, float> find_most_uncertain_class(std::span<const float> scores) {
  const auto closest =
      std::ranges::min_element(scores, {}, [](float score) { return std::abs(score - 0.5F); });
  return {closest - scores.begin(), 2 * std::min(*closest, 1 - *closest)};
}

}  // namespace

UncertaintySampler::UncertaintySampler(const std::vector<std::string>& event_classes,
                                       std::size_t max_segment_count)
    : event_classes_(event_classes),
      max_segment_count_(max_segment_count),
      uncertainty_sums_(event_classes.size()),
      score_sums_(event_classes.size()) {}

void UncertaintySampler::add(double start, double end, std::span<const float> scores) {
  const auto [label, uncertainty] = find_most_uncertain_class(scores);
  if (uncertainty < kMinUncertainty || start > end_ || end - start_ > kMaxSegmentSeconds)
    close_segment();
  if (uncertainty < kMinUncertainty) return;
  if (start_ == end_) start_ = start;
  end_ = end;
  uncertainty_sums_[label] += uncertainty * (end - start);
  for (std::size_t index = 0; index < score_sums_.size(); ++index) {
    score_sums_[index] += scores[index] * (end - start);
  }
}

void UncertaintySampler::close_segment() {
  if (start_ == end_) return;
  const std::size_t label = std::ranges::max_element(uncertainty_sums_) - uncertainty_sums_.begin();
  const RankedSegment closed{
      std::reduce(uncertainty_sums_.begin(), uncertainty_sums_.end()),
      {start_, end_, event_classes_[label], score_sums_[label] / (end_ - start_)}};
  ranked_segments_.insert(std::ranges::upper_bound(ranked_segments_, closed.uncertainty,
                                                   std::greater(), &RankedSegment::uncertainty),
                          closed);
  if (ranked_segments_.size() > max_segment_count_) ranked_segments_.pop_back();
  start_ = end_;
  std::ranges::fill(uncertainty_sums_, 0);
  std::ranges::fill(score_sums_, 0);
}

std::vector<UncertainSegment> UncertaintySampler::finish() && {
  close_segment();
  std::vector<UncertainSegment> segments(ranked_segments_.size());
  std::ranges::transform(ranked_segments_, segments.begin(), &RankedSegment::segment);
  return segments;
}

}  // namespace kinema
