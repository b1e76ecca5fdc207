#pragma once

// Maps clips to the time intervals that jobs process.

#include <optional>

#include "extraction/time_interval.h"
#include "kinema/dataset.h"
#include "kinema/error.h"
#include "recipe/stages.h"

namespace kinema {

/// An interval shorter than a tube is padded symmetrically, or it might contain no tube.
TimeInterval compute_clip_interval(const Clip& clip, const Recipe::Stages& recipe);

bool is_beyond_duration(ClipInterval interval, double duration);
/// Returns an error if the clip's interval exceeds `duration`.
std::optional<Error> validate_interval(const Clip& clip, double duration);

}  // namespace kinema
