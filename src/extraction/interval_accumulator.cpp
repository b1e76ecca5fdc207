#include "extraction/interval_accumulator.h"

namespace kinema {

OrderedContinuation IntervalAccumulator::add(const FeatureBlock& block,
                                             const std::map<Index, TimeInterval>& intervals) {
  std::map<Index, EncoderSums> partial_sums;
  for (const auto& [index, interval] : intervals)
    partial_sums[index] = encoder_.compute_sums(block, interval, mirrored_);
  return [this, partial_sums = std::move(partial_sums)]() mutable {
    sums.merge(partial_sums);
    for (const auto& [index, partial_sum] : partial_sums) sums[index] += partial_sum;
  };
}

ClipAccumulator::ClipAccumulator(const SignatureEncoder& encoder,
                                 std::span<const TimeInterval> intervals, bool mirrored,
                                 IntervalCallback on_interval)
    : accumulator_(encoder, mirrored), intervals_(intervals), on_interval_(std::move(on_interval)) {
  for (std::size_t index = 0; index < intervals.size(); ++index)
    open_by_end_time_.emplace(intervals[index].end, index);
}

OrderedContinuation ClipAccumulator::add(const FeatureBlock& block) {
  std::map<IntervalAccumulator::Index, TimeInterval> overlapping;
  for (const std::size_t index : find_overlapping_intervals(intervals_, block))
    overlapping.emplace(index, intervals_[index]);
  return [this, add_sums = accumulator_.add(block, overlapping), time = block.watermark_seconds] {
    add_sums();
    close_intervals_until(time);
  };
}

void ClipAccumulator::close_intervals_until(double time) {
  while (!open_by_end_time_.empty() && open_by_end_time_.begin()->first <= time) {
    const auto index = open_by_end_time_.extract(open_by_end_time_.begin()).mapped();
    on_interval_(index, accumulator_.sums[index]);
    accumulator_.sums.erase(index);
  }
}

}  // namespace kinema
