#pragma once

// Videos that are annotated by several sources: files, BORIS observations or raters.

#include <vector>

#include "formats/annotations.h"

namespace kinema {

/// Merges the events that several sources agree on, and adds gap markers where they disagree.
/// Throws if they disagree on most of the time. Unless the context is an analysis, also adds
/// markers so that the time between the sources' separate extents does not become background.
std::vector<Annotation> combine_sources(std::vector<Annotation> annotations,
                                        const DatasetReadContext& context);

/// Sorts by video, subject, label and time, and merges annotations that overlap and are equal in
/// those and in their group and split.
void merge_overlapping_events(std::vector<Annotation>& annotations);

}  // namespace kinema
