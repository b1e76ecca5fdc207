#include "encode/pca.h"

#include <opencv2/core.hpp>

#include "encode/compaction.h"
#include "encode/testing.h"
#include "simd/pairwise.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

TEST(Pca, AgreesWithOpenCv) {
  Matrix points = make_clustered_points(make_random_matrix(5, 11, 1), 9000, 0.3, 2);
  const cv::PCA reference(cv::Mat(9000, 11, CV_32F, points.data()), cv::noArray(),
                          cv::PCA::DATA_AS_ROW);
  const Pca pca = fit_pca(points, 4);
  ASSERT_EQ(pca.axes.rows(), 4U);
  for (int axis = 0; axis < 4; ++axis) {
    EXPECT_NEAR(pca.mean[axis], reference.mean.at<float>(axis), 1e-4);
    EXPECT_NEAR(pca.variances[axis], reference.eigenvalues.at<float>(axis), 1e-3);
    const cv::Mat actual_axis(1, 11, CV_32F, const_cast<float*>(pca.axes.row(axis).data()));
    EXPECT_NEAR(std::abs(actual_axis.dot(reference.eigenvectors.row(axis))), 1, 1e-4);
  }
}

TEST(Compaction, PreservesDotProductsOfLowRankSignatures) {
  Matrix signatures = make_clustered_points(make_random_matrix(4, 300, 1), 20, 0, 2);
  for (std::size_t row = 0; row < 20; ++row) simd::normalise_l2(signatures.row(row), 0);
  const Matrix axes = fit_compaction(signatures, 10);
  EXPECT_EQ(axes.rows(), 4U);
  const auto compute_gram = [](const Matrix& m) {
    return simd::compute_pairwise(simd::PairwiseMeasure::kProduct, m, m);
  };
  EXPECT_LT(compute_max_abs_difference(compute_gram(compact_signatures(signatures, axes)),
                                       compute_gram(signatures)),
            1e-4);
}

}  // namespace
}  // namespace kinema
