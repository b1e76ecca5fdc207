#pragma once

#include <span>

#include "kinema/matrix.h"

namespace kinema {

/// The sums Z'Z of a least-squares problem, where a row of Z holds inputs and then targets. Those
/// of disjoint sets of rows add up, so each fold of a cross-validation reads its rows once.
class NormalEquations {
 public:
  NormalEquations(std::size_t input_count, std::size_t target_count);

  /// The row's squared error counts `weight` times.
  void add_row(std::span<const float> inputs, std::span<const float> targets, float weight);
  /// Call it after the last `add_row`.
  void flush_rows();
  void add_equations(const NormalEquations& other);

 private:
  friend class RidgeSolution;

  std::size_t input_count_;
  Matrix pending_rows_;
  Matrix products_;
};

/// Ridge regression by the Cholesky factor L of X'X + lambda I. With U = inverse(L) X'Y, the
/// weights are inverse(L') U. The leading block of L is the factor for the leading inputs alone, so
/// a range of U is what those inputs add to the fit of all inputs before them.
class RidgeSolution {
 public:
  /// The first input is the constant, and is not regularised.
  RidgeSolution(NormalEquations equations, float lambda);

  /// Returns a row of weights for each of the first `target_count` targets, with each input's
  /// contribution multiplied by its entry of `input_factors`. Ones give the usual solution.
  Matrix compute_weights(std::span<const float> input_factors, std::size_t target_count) const;

 private:
  std::size_t input_count_;
  /// L in the leading rows, and U' in the rest. Only the lower triangle is valid.
  Matrix factor_;
};

}  // namespace kinema
