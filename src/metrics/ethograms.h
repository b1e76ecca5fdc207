#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kinema/analyze.h"

namespace kinema {

/// Returns the duration in seconds of a clip's video.
using DurationReader = std::function<double(const Clip&)>;

/// Returns an ethogram per recording and subject, sorted by both. `read_duration` is called only
/// where an interval extends to the end of a video.
std::vector<Ethogram> build_ethograms(const EventSet& events, const AnnotatedRangeSpec& spec,
                                      const DurationReader& read_duration);

/// Sets `ethogram.observed`, and trims or removes the events outside it.
void restrict_to_observed(Ethogram& ethogram, std::vector<ClipInterval> observed);

/// Pairs the ethograms of the same recording and subject. Warns of the recordings that only one
/// side has, and throws if they have none in common.
std::vector<EthogramPair> pair_ethograms(std::span<const Ethogram> first,
                                         std::span<const Ethogram> other, Observer& observer);

}  // namespace kinema
