#pragma once

#include <span>
#include <vector>

#include "kinema/matrix.h"
#include "simd/affine.h"

namespace kinema {

/// Cluster centres (words), prepared for nearest-centre search.
class Codebook {
 public:
  explicit Codebook(Matrix centres);

  const Matrix& centres() const { return centres_; }
  std::size_t word_count() const { return centres_.rows(); }
  std::size_t dimension_count() const { return centres_.cols(); }

  /// c.x - |c|^2 / 2 for each centre c, which is largest for the nearest.
  const simd::AffineTransform& similarity() const { return similarity_; }
  std::vector<int> find_nearest_words(MatrixView points) const;
  /// A residual is a point minus the centre of its word, followed by a 1 for the count, then
  /// padding.
  std::size_t get_residual_size() const { return simd::round_up_to_lanes(dimension_count() + 1); }
  /// Adds each point's residual to the row of `sums` for its nearest word.
  void add_residuals(MatrixView points, std::span<float> sums) const;

 private:
  Matrix centres_;
  simd::AffineTransform similarity_;
};

}  // namespace kinema
