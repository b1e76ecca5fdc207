#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "kinema/dataset.h"

namespace kinema {

/// Assigns a group to every clip, or to none. Uses the first applicable source: `pattern`, the
/// clips' existing groups, a published naming convention, or recordings with several clips.
/// `sessions` maps the videos of one recording to a common name.
Grouping assign_groups(std::vector<Clip>& clips, const std::string& pattern,
                       const std::map<std::filesystem::path, std::string>& sessions = {});

}  // namespace kinema
