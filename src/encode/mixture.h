#pragma once

#include <cstdint>
#include <span>

#include "kinema/matrix.h"
#include "simd/affine.h"

namespace kinema {

/// A mixture of Gaussians with diagonal covariances.
class GaussianMixture {
 public:
  /// A row of `means` and `variances` for each component, and one row of `priors`.
  GaussianMixture(Matrix means, Matrix variances, Matrix priors);

  const Matrix& means() const { return means_; }
  const Matrix& variances() const { return variances_; }
  const Matrix& priors() const { return priors_; }
  std::size_t component_count() const { return means_.rows(); }
  std::size_t dimension_count() const { return means_.cols(); }

  /// One component's sums over points x, each weighted by the component's posterior q.
  struct Moments {
    float weight;         ///< sum of q
    const float* first;   ///< sum of q x
    const float* second;  ///< sum of q x^2
  };
  /// Returns the number of floats in the moments of all components.
  std::size_t get_sums_size() const {
    return component_count() * simd::round_up_to_lanes(2 * dimension_count() + 1);
  }
  /// Adds the points' moments to `sums`, and returns the points' log-likelihood.
  double accumulate(MatrixView points, std::span<float> sums) const;
  Moments get_moments(std::span<const float> sums, std::size_t component) const;

 private:
  Matrix means_;
  Matrix variances_;
  Matrix priors_;
  simd::AffineTransform log_density_;
};

/// Expectation-maximisation initialised by k-means, which may yield fewer than `component_count`
/// components.
GaussianMixture fit_mixture(MatrixView points, std::size_t component_count, int iteration_count,
                            std::uint64_t seed);

}  // namespace kinema
