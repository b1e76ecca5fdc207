#pragma once

// Recipes, clips and models that are small enough to use thousands of times a minute.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "kinema/model.h"

namespace kinema::fuzz {

inline constexpr int kClipSide = 32;

/// Together they cover every sampler, encoder and classifier, and the context model.
std::vector<std::string> make_small_recipes();

/// One frame of a chequered square that oscillates horizontally or vertically, at 25 fps.
std::vector<std::uint8_t> render_oscillating_square(int frame, bool is_horizontal);
/// Writes 25 such frames, starting at `first_frame`.
std::filesystem::path write_oscillating_clip(const std::filesystem::path& name, int first_frame,
                                             bool is_horizontal);

Model train_small_model(const std::string& recipe_toml);

}  // namespace kinema::fuzz
