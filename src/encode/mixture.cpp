#include "encode/mixture.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "encode/block_sums.h"
#include "encode/kmeans.h"
#include "simd/moments.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

constexpr int kKmeansIterations = 4;
/// The variance floor, as a fraction of the mean variance of all points. It prevents a component
/// from collapsing on duplicate points, and keeps the expansion below accurate in single precision.
constexpr double kMinVarianceFraction = 1e-3;

/// log(prior N(x; mean, variance)) is linear in (x, x^2), so one product scores all components.
simd::AffineTransform make_log_density_transform(const Matrix& means, const Matrix& variances,
                                                 const Matrix& priors) {
  const std::size_t feature_count = means.cols();
  Matrix weights(means.rows(), 2 * feature_count);
  std::vector<float> bias(means.rows());
  for (std::size_t k = 0; k < means.rows(); ++k) {
    double constant = std::log(priors(0, k));
    for (std::size_t d = 0; d < feature_count; ++d) {
      const double mean = means(k, d);
      const double variance = variances(k, d);
      weights(k, d) = static_cast<float>(mean / variance);
      weights(k, feature_count + d) = static_cast<float>(-0.5 / variance);
      constant -= (mean * mean / variance + std::log(2 * std::numbers::pi * variance)) / 2;
    }
    bias[k] = static_cast<float>(constant);
  }
  return {weights, bias};
}

/// Rows of (x, x^2, 1), padded for the kernels.
Matrix compute_powers(MatrixView points) {
  const std::size_t feature_count = points.cols;
  Matrix powers(points.rows, simd::round_up_to_lanes(2 * feature_count + 1));
  for (std::size_t row = 0; row < points.rows; ++row) {
    std::ranges::copy(points.row(row), &powers(row, 0));
    simd::square_elements(points.row(row), powers.row(row).subspan(feature_count, feature_count));
    powers(row, 2 * feature_count) = 1;
  }
  return powers;
}

GaussianMixture::Moments read_component_moments(std::span<const float> sums,
                                                std::size_t feature_count, std::size_t component) {
  const float* row = &sums[component * simd::round_up_to_lanes(2 * feature_count + 1)];
  return {row[2 * feature_count], row, row + feature_count};
}

/// Returns the maximum-likelihood mixture for `sums`. A component without points keeps its mean.
GaussianMixture run_maximisation_step(std::span<const float> sums, Matrix means,
                                      std::size_t point_count) {
  const std::size_t feature_count = means.cols();
  double mean_variance = 0;
  for (std::size_t d = 0; d < feature_count; ++d) {
    double first = 0;
    double second = 0;
    for (std::size_t k = 0; k < means.rows(); ++k) {
      first += read_component_moments(sums, feature_count, k).first[d] / point_count;
      second += read_component_moments(sums, feature_count, k).second[d] / point_count;
    }
    mean_variance += (second - first * first) / feature_count;
  }
  mean_variance = std::max(mean_variance, 1e-4);

  Matrix variances(means.rows(), feature_count);
  Matrix priors(1, means.rows());
  for (std::size_t k = 0; k < means.rows(); ++k) {
    const auto [weight, first, second] = read_component_moments(sums, feature_count, k);
    const bool has_points = weight > 0.5F;
    priors(0, k) = std::max(weight, 0.5F) / point_count;
    for (std::size_t d = 0; d < feature_count; ++d) {
      if (has_points) means(k, d) = first[d] / weight;
      const double variance =
          has_points ? second[d] / weight - means(k, d) * means(k, d) : mean_variance;
      variances(k, d) =
          static_cast<float>(std::max(variance, kMinVarianceFraction * mean_variance));
    }
  }
  return {std::move(means), std::move(variances), std::move(priors)};
}

}  // namespace

GaussianMixture::GaussianMixture(Matrix means, Matrix variances, Matrix priors)
    : means_(std::move(means)),
      variances_(std::move(variances)),
      priors_(std::move(priors)),
      log_density_(make_log_density_transform(means_, variances_, priors_)) {}

double GaussianMixture::accumulate(MatrixView points, std::span<float> sums) const {
  const Matrix powers = compute_powers(points);
  Matrix scores = log_density_.apply(powers.view().slice_cols(0, 2 * dimension_count()));
  return simd::add_soft_assignments(powers, scores, component_count(), sums);
}

GaussianMixture::Moments GaussianMixture::get_moments(std::span<const float> sums,
                                                      std::size_t component) const {
  return read_component_moments(sums, dimension_count(), component);
}

GaussianMixture fit_mixture(MatrixView points, std::size_t component_count, int iteration_count,
                            std::uint64_t seed) {
  const Codebook initial_codebook = fit_kmeans(points, component_count, kKmeansIterations, seed);
  const std::size_t total_sum_count =
      initial_codebook.word_count() * simd::round_up_to_lanes(2 * points.cols + 1);
  const auto add_hard_assignments = [&](MatrixView rows, std::span<float> sums) {
    simd::add_hard_assignments(compute_powers(rows), initial_codebook.find_nearest_words(rows),
                               sums);
  };
  GaussianMixture mixture =
      run_maximisation_step(sum_in_blocks(points, total_sum_count, add_hard_assignments),
                            initial_codebook.centres(), points.rows);
  const auto add_soft_assignments = [&](MatrixView rows, std::span<float> sums) {
    mixture.accumulate(rows, sums);
  };
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    mixture = run_maximisation_step(sum_in_blocks(points, total_sum_count, add_soft_assignments),
                                    mixture.means(), points.rows);
  }
  return mixture;
}

}  // namespace kinema
