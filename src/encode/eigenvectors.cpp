#include "encode/eigenvectors.h"

#include <Eigen/Eigenvalues>

namespace kinema {

Eigenvectors compute_leading_eigenvectors(MatrixView symmetric, std::size_t count) {
  assert(symmetric.rows == symmetric.cols && count <= symmetric.rows);
  const auto size = static_cast<Eigen::Index>(symmetric.rows);
  // In column-major order, the upper triangle of `symmetric` is the lower triangle that Eigen
  // reads.
  const Eigen::MatrixXd lower =
      Eigen::MatrixXf::Map(symmetric.data, size, size, Eigen::OuterStride<>(symmetric.stride))
          .cast<double>();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(lower);

  Eigenvectors leading{Matrix(count, size), {}};
  for (std::size_t rank = 0; rank < count; ++rank) {
    const Eigen::Index column = size - 1 - static_cast<Eigen::Index>(rank);
    Eigen::VectorXf::Map(leading.vectors.row(rank).data(), size) =
        solver.eigenvectors().col(column).cast<float>();
    leading.values.push_back(static_cast<float>(solver.eigenvalues()[column]));
  }
  return leading;
}

}  // namespace kinema
