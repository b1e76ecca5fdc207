#pragma once

#include "kinema/matrix.h"

namespace kinema::simd {

/// A sum over the elements x and y of two vectors.
enum class PairwiseMeasure {
  kProduct,           ///< x y
  kSquaredEuclidean,  ///< (x - y)^2
  kManhattan,         ///< |x - y|
  kChiSquared,        ///< (x - y)^2 / (|x| + |y|), or 0 where both are 0
  kIntersection,      ///< min(|x|, |y|) where the signs agree
};

/// Element (i, j) of the result is `measure` between row i of `a` and row j of `b`. It does not
/// depend on the other rows, so the work can be partitioned arbitrarily.
Matrix compute_pairwise(PairwiseMeasure measure, MatrixView a, MatrixView b);

}  // namespace kinema::simd
