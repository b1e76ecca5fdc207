#pragma once

#include "kinema/detector_studies.h"
#include "kinema/matrix.h"
#include "study/detectors/detector_set.h"
#include "study/detectors/scores.h"

namespace kinema::detectors {

/// For each row of `queries`, the ratio of its distances to the nearest and second-nearest rows of
/// `targets`. It is 0 for an exact match, and otherwise infinite if `targets` has fewer than two
/// rows.
std::vector<float> compute_distance_ratios(MatrixView queries, MatrixView targets);

/// Matches the descriptors of each view with those of the first, and adds the method, tables and
/// plots to `findings`. The overall scores are in the table "summary" and the row "view".
ScoreAccumulator compare_views(const DetectorSet& detector_set,
                               const ReproducibilityOptions& study_options,
                               const RunOptions& options, Findings& findings);

}  // namespace kinema::detectors
