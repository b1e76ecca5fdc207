#pragma once

#include <span>

#include "kinema/matrix.h"

// Running sums of points for each word of a codebook. Rows of `points` are padded to a multiple of
// the vector width, and `sums` has one block per word, in order.

namespace kinema::simd {

/// Adds each point to the block of every word, weighted by the softmax of its row of `scores`.
/// Weights below kMinSoftmaxWeight are skipped. Returns the sum of the logs of the softmax
/// denominators: the log-likelihood, if the scores are log densities. Overwrites `scores`.
double add_soft_assignments(MatrixView points, Matrix& scores, std::size_t word_count,
                            std::span<float> sums);
constexpr float kMinSoftmaxWeight = 1e-5F;

/// Adds each point to the block of its word.
void add_hard_assignments(MatrixView points, std::span<const int> word_indices,
                          std::span<float> sums);

/// A point's residual is the point minus its word's row of `centres`; neither needs padding. Adds
/// the residual, followed by a count of 1, to the word's padded block.
void add_residuals(MatrixView points, MatrixView centres, std::span<const int> word_indices,
                   std::span<float> sums);

/// Adds the outer product of each point's residual to the block of its word, which has one padded
/// row per dimension. Only the upper triangle is guaranteed to be updated.
void add_outer_products(MatrixView points, MatrixView centres, std::span<const int> word_indices,
                        std::span<float> sums);

}  // namespace kinema::simd
