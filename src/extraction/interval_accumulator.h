#pragma once

#include <map>
#include <span>

#include "extraction/frame_loop.h"
#include "extraction/signature_encoder.h"

namespace kinema {

/// Adds up the encoder sums of indexed intervals, which may overlap, block by block.
class IntervalAccumulator {
 public:
  using Index = std::int64_t;

  /// The encoder must outlive the accumulator.
  IntervalAccumulator(const SignatureEncoder& encoder, bool mirrored)
      : encoder_(encoder), mirrored_(mirrored) {}

  /// Encodes the part of `block` in each of `intervals`. The continuation adds it to `sums`.
  OrderedContinuation add(const FeatureBlock& block,
                          const std::map<Index, TimeInterval>& intervals);

  /// The sums so far. The owner removes those that it no longer needs.
  std::map<Index, EncoderSums> sums;

 private:
  const SignatureEncoder& encoder_;
  bool mirrored_;
};

/// Encodes a fixed list of intervals, and reports each as it ends, so only open ones use memory.
class ClipAccumulator {
 public:
  using IntervalCallback = std::function<void(std::size_t index, const EncoderSums&)>;

  /// `intervals` must outlive the accumulator.
  ClipAccumulator(const SignatureEncoder& encoder, std::span<const TimeInterval> intervals,
                  bool mirrored, IntervalCallback on_interval);

  /// A BlockProcessor.
  OrderedContinuation add(const FeatureBlock& block);
  void finish() { close_intervals_until(TimeInterval().end); }

 private:
  void close_intervals_until(double time);

  IntervalAccumulator accumulator_;
  std::span<const TimeInterval> intervals_;
  IntervalCallback on_interval_;
  std::multimap<double, IntervalAccumulator::Index> open_by_end_time_;
};

}  // namespace kinema
