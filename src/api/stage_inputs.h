#pragma once

#include <string_view>

#include "core/image.h"
#include "core/settings.h"
#include "kinema/stages.h"

namespace kinema {

/// Builds a settings table from `assignments` only. `stage` names it in error messages.
Settings parse_stage_settings(const std::string& stage, const Assignments& assignments);

/// Throws unless all `values` are in [-1e9, 1e9], so that sums of their squares stay finite.
/// `description` names them in error messages.
void check_values(MatrixView values, std::string_view description);
/// Throws unless `frames` has at least `min_frame_count` grey frames of a size that all stages
/// support.
void check_frames(VolumeView frames, std::size_t min_frame_count);

/// One component of one frame.
Image extract_plane(VolumeView volume, std::size_t frame_index, int component = 0);
void store_plane(const Image& plane, Volume& volume, std::size_t frame_index, int component = 0);

}  // namespace kinema
