#pragma once

#include <vector>

#include "formats/members.h"

namespace kinema {

/// The frame rate of the dataset's videos, also used for directories that contain only images.
inline constexpr double kUcfSportsFrameRate = 10;

/// Selects one clip per numbered directory, such as `Golf-Swing-Back/001`, in the dataset's ten
/// classes.
DatasetMembership match_ucf_sports_videos(const std::vector<Clip>& clips);

}  // namespace kinema
