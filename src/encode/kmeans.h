#pragma once

#include <cstdint>

#include "encode/codebook.h"

namespace kinema {

/// Lloyd's algorithm with k-means++ initialisation. Returns fewer than `word_count` centres only if
/// there are too few distinct points.
Codebook fit_kmeans(MatrixView points, std::size_t word_count, int iteration_count,
                    std::uint64_t seed);

}  // namespace kinema
