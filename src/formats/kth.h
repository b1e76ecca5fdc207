#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "kinema/dataset.h"

namespace kinema {

/// The published list of the frame ranges that contain the action in each KTH video.
inline constexpr std::string_view kKthSequencesFile = "00sequences.txt";

/// Returns the official split of `person`, such as "person01".
Split get_kth_split(std::string_view person);

/// Replaces each video that `file` lists with a clip for each of its ranges.
void split_into_kth_ranges(const std::filesystem::path& file, std::vector<Clip>& clips,
                           Observer& observer);

}  // namespace kinema
