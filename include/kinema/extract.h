#pragma once

#include <cstddef>
#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include "kinema/recipe.h"
#include "kinema/run_options.h"

namespace kinema {

/// Writes a video's descriptors as an `.npz` file, and returns how many there are.
std::size_t extract_arrays(const std::filesystem::path& video, const Recipe& recipe,
                           const std::filesystem::path& output, const RunOptions& options = {},
                           FrameRange range = {});

/// A recipe that works at each video's own size and rate, as DenseTrack does, unless `assignments`
/// say otherwise.
Recipe load_densetrack_recipe(const std::string& name_or_file = "dense-trajectories",
                              std::vector<std::string> assignments = {});

/// Writes a line for each track, in the format of Wang's DenseTrack, and returns how many there
/// are.
std::size_t extract_densetrack(const std::filesystem::path& video, const Recipe& recipe,
                               std::ostream& out, const RunOptions& options = {},
                               FrameRange range = {});

}  // namespace kinema
