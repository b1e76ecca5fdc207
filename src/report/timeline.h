#pragma once

#include <span>

#include "report/element.h"
#include "report/scan_aggregator.h"

namespace kinema::report {

/// Returns one timeline lane per class, with its events above its scores.
Element make_timeline_section(const ScanAggregator& aggregator, double duration);

/// Returns one lane per class, with a row of events for each of `tracks` and the gaps of the first.
Element make_ethogram_lanes(std::span<const ScanAggregator> tracks, double duration);

}  // namespace kinema::report
