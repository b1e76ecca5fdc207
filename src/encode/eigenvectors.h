#pragma once

#include <vector>

#include "kinema/matrix.h"

namespace kinema {

struct Eigenvectors {
  /// Unit rows, largest eigenvalue first.
  Matrix vectors;
  std::vector<float> values;
};

/// Returns the `count` leading eigenvectors of `symmetric`. Only its upper triangle is read.
Eigenvectors compute_leading_eigenvectors(MatrixView symmetric, std::size_t count);

}  // namespace kinema
