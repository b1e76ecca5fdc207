#pragma once

#include "kinema/findings.h"
#include "study/detectors/detector_set.h"

namespace kinema::detectors {

/// Plots the impulse response of each temporal filter among the first `names.size()` detectors,
/// followed by one plot of their spectra.
std::vector<Plot> make_filter_plots(const DetectorSet& detector_set,
                                    std::span<const std::string> names);

}  // namespace kinema::detectors
