#pragma once

#include <string>

#include "kinema/matrix.h"

namespace kinema::bench {

/// About `count` descriptors of a recipe's first channel, sampled evenly from the clips, after PCA.
Matrix sample_reduced_descriptors(const std::string& recipe_name, std::size_t count,
                                  std::size_t dimensions);

}  // namespace kinema::bench
