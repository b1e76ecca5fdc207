#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "encode/codebook.h"

namespace kinema {

/// Returns a k-means codebook for each of `sizes`, the best of `restart_count` runs. `sizes` must
/// be non-decreasing and at most the number of points.
///
/// Runs share most of the computation. A restart draws one sequence of seeds, and each size uses a
/// prefix of it. Every run moves points only between the clusters of their nearest neighbours,
/// which are computed once. That takes quadratic time, so it suits up to some tens of thousands of
/// points.
std::vector<Codebook> fit_dictionaries(MatrixView points, std::span<const std::size_t> sizes,
                                       int restart_count, std::uint64_t seed);

}  // namespace kinema
