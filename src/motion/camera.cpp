#include "motion/camera.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>

#include "core/median.h"

namespace kinema {
namespace {

constexpr int kGridSide = 12;
constexpr int kSampleCount = kGridSide * kGridSide;
constexpr int kIterationCount = 3;
/// In pixels: the accuracy limit of the flow, however small the median residual is.
constexpr float kMinResidualScale = 0.02F;

using SampleArray = Eigen::Array<float, kSampleCount, 1>;

}  // namespace

CameraMotion fit_camera_motion(const VectorField& flow) {
  Eigen::Matrix<float, kSampleCount, 3> positions;
  Eigen::Matrix<float, kSampleCount, 2> vectors;
  for (int sample = 0; sample < kSampleCount; ++sample) {
    const int x = (2 * (sample % kGridSide) + 1) * flow.x.width() / (2 * kGridSide);
    const int y = (2 * (sample / kGridSide) + 1) * flow.x.height() / (2 * kGridSide);
    positions.row(sample) << 1, static_cast<float>(x), static_cast<float>(y);
    vectors.row(sample) << flow.x.row(y)[x], flow.y.row(y)[x];
  }

  // Least squares, reweighted with Tukey's biweight, from the median translation.
  Eigen::Matrix<float, 3, 2> model = Eigen::Matrix<float, 3, 2>::Zero();
  model.row(0) << compute_upper_median<SampleArray>(vectors.col(0)),
      compute_upper_median<SampleArray>(vectors.col(1));
  for (int iteration = 0; iteration < kIterationCount; ++iteration) {
    const SampleArray squared_residuals =
        (vectors - positions.lazyProduct(model)).rowwise().squaredNorm();
    const float squared_cutoff =
        9 * (compute_upper_median(squared_residuals) + kMinResidualScale * kMinResidualScale);
    const SampleArray weights = (1 - squared_residuals / squared_cutoff).max(0).square();
    const Eigen::Matrix<float, kSampleCount, 3> weighted = positions.array().colwise() * weights;
    const Eigen::Matrix3f normal_matrix = weighted.transpose().lazyProduct(positions);
    model = normal_matrix.ldlt().solve(weighted.transpose().lazyProduct(vectors).eval());
  }
  return {{model(0, 0), model(1, 0), model(2, 0)}, {model(0, 1), model(1, 1), model(2, 1)}};
}

}  // namespace kinema
