#pragma once

#include <span>
#include <vector>

#include "kinema/matrix.h"

// The inner loops of k-means on a graph of neighbours.

namespace kinema::simd {

/// The kCount largest values inserted so far, and their indices.
struct TopKSelector {
  static constexpr int kCount = 16;

  TopKSelector();
  /// Inserts `values`, whose indices start at `first_index`. They must be readable up to a multiple
  /// of the vector width.
  void insert_values(std::span<const float> values, int first_index);

  /// In descending order from index 1. Index 0 is a sentinel greater than all values.
  float top_values[kCount + 1];
  int top_indices[kCount + 1] = {};
};

/// A partition of points into non-empty clusters.
struct Clustering {
  /// The cluster index of each point.
  std::vector<int> assignments;
  /// Per cluster. Rows of `means` have the width of the points: a multiple of the vector width.
  std::vector<int> cluster_sizes;
  Matrix means;
};

/// One pass of Hartigan's method. Moving x from a cluster of n points with mean a to one of m
/// points with mean b changes the sum of squared errors by
///
///     m / (m + 1) |x - b|^2  -  n / (n - 1) |x - a|^2.
///
/// Each point in turn makes the move that lowers the error most, among the clusters of its
/// `neighbours`, of which every point has the same number. Returns the number of points moved.
std::size_t run_hartigan_pass(MatrixView points, std::span<const int> neighbours,
                              Clustering& clustering);

}  // namespace kinema::simd
