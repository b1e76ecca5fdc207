#pragma once

#include "dataset/recording.h"
#include "kinema/recipe.h"
#include "kinema/run_options.h"

namespace kinema {

/// Replaces `video.area = 0` and `video.rate = 0` by the median size and rate of the checked
/// `recordings`, so that a model converts other video to what it was trained on.
Recipe resolve_native_format(const Recipe& recipe, std::span<const Recording> recordings,
                             const VideoOptions& options);

/// Returns `Model::video_options` for a model that is trained on `recordings` with `options`.
VideoOptions make_stored_video_options(std::span<const Recording> recordings,
                                       const VideoOptions& options);

}  // namespace kinema
