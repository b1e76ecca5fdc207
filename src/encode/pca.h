#pragma once

#include <vector>

#include "kinema/matrix.h"

namespace kinema {

struct Pca {
  std::vector<float> mean;
  /// Unit rows, in order of decreasing variance.
  Matrix axes;
  std::vector<float> variances;
};

/// Keeps at most `max_axis_count` axes.
Pca fit_pca(MatrixView points, std::size_t max_axis_count);

}  // namespace kinema
