#include "encode/mixture.h"

#include <vl/gmm.h>

#include "encode/testing.h"

namespace kinema {
namespace {

double compute_mean_log_likelihood(const GaussianMixture& mixture, const Matrix& points) {
  std::vector<float> sums(mixture.get_sums_size());
  return mixture.accumulate(points, sums) / points.rows();
}

TEST(GaussianMixture, RecoversTheVariancesAndPriorsOfItsSource) {
  const GaussianMixture mixture =
      fit_mixture(make_clustered_points(make_random_matrix(4, 20, 1), 8000, 0.2, 2), 4, 5, 1);
  EXPECT_THAT(mixture.variances().values(), testing::Each(testing::FloatNear(0.04, 0.006)));
  EXPECT_THAT(mixture.priors().values(), testing::Each(testing::FloatNear(0.25, 1e-3)));
}

TEST(GaussianMixture, EmIterationsAgreeWithVlfeat) {
  const Matrix points = make_clustered_points(make_random_matrix(7, 6, 1), 3000, 0.8, 2);
  const GaussianMixture initial = fit_mixture(points, 5, 0, 3);
  VlGMM* reference = vl_gmm_new(VL_TYPE_FLOAT, 6, 5);
  vl_gmm_set_initialization(reference, VlGMMCustom);
  vl_gmm_set_means(reference, initial.means().data());
  vl_gmm_set_covariances(reference, initial.variances().data());
  vl_gmm_set_priors(reference, initial.priors().data());
  vl_gmm_set_max_num_iterations(reference, 3);
  const double expected_likelihood = vl_gmm_cluster(reference, points.data(), 3000) / 3000;

  const GaussianMixture actual = fit_mixture(points, 5, 3, 3);
  EXPECT_NEAR(compute_mean_log_likelihood(actual, points), expected_likelihood, 1e-3);
  const MatrixView expected_means{static_cast<const float*>(vl_gmm_get_means(reference)), 5, 6, 6};
  // VLFeat leaves out posteriors under 0.01 when it trains.
  EXPECT_LT(compute_max_abs_difference(actual.means(), expected_means), 0.01);
  vl_gmm_delete(reference);
}

TEST(GaussianMixture, DuplicatePointsGiveFiniteLikelihood) {
  const Matrix points = make_clustered_points(make_random_matrix(1, 4, 1), 50, 0, 2);
  EXPECT_TRUE(std::isfinite(compute_mean_log_likelihood(fit_mixture(points, 4, 5, 1), points)));
}

}  // namespace
}  // namespace kinema
