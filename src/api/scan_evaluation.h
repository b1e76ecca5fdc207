#pragma once

#include "api/recording_set.h"
#include "metrics/scan_metrics.h"

namespace kinema {

/// Scans the recordings that have annotated ranges, and pairs the events with their annotations.
/// Gaps do not count as annotated. Returns nothing for a model with vectors, which cannot scan.
std::vector<LabeledScan> scan_annotated_recordings(const Model& model,
                                                   std::vector<Recording> recordings,
                                                   const JobContext& context);

}  // namespace kinema
