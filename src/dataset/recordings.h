#pragma once

#include <span>
#include <vector>

#include "kinema/dataset.h"

namespace kinema {

/// Whether `events`, of one video, look like a few examples and not like a complete annotation:
/// they number at most 10 per label, cover under half of their span, and leave more than
/// `min_unannotated_seconds` of it.
bool are_picked_examples(std::span<const Clip> events, double min_unannotated_seconds = 20);

/// Sets `data.recordings` and extends `data.description`. `data.clips` must be sorted and grouped.
/// Removes the markers, clips events to the annotated intervals, and adds a background clip for
/// each annotated interval without events. Unknown time (gap markers, and time that has only
/// `kIgnoredLabel`) is removed from the clips and the recordings.
void find_recordings(Dataset& data, const AnnotatedRangeSpec& annotated_range, Observer& observer);

/// Returns `data.recordings` restricted to `kept_clips`: the interval of a dropped clip is removed,
/// because it is not background.
std::vector<Clip> compute_remaining_recordings(const Dataset& data,
                                               const std::vector<Clip>& kept_clips);

}  // namespace kinema
