#pragma once

#include <optional>
#include <span>

#include "features/extractor.h"

namespace kinema {

/// Returns the time of a single abrupt change of most pixels, such as a scene cut or a lighting
/// change. A pan changes every frame, so it is not reported.
std::optional<double> find_scene_cut(std::span<const WorkingFrame> frames);

}  // namespace kinema
