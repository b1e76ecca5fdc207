#include "temporal/ridge.h"

#include <Eigen/Dense>

#include "core/random.h"
#include "core/testing.h"

namespace kinema {
namespace {

TEST(Ridge, MatchesEigenForAllInputsAndForLeadingOnes) {
  constexpr int kRowCount = 1500;
  constexpr int kInputCount = 150;
  constexpr float kLambda = 30;
  Random random(2);
  Eigen::MatrixXd data(kRowCount, kInputCount + 2);
  std::vector<NormalEquations> halves(2, {kInputCount, 2});
  for (int row = 0; row < kRowCount; ++row) {
    std::vector<float> values(data.cols(), 1);
    for (std::size_t column = 1; column < values.size(); ++column)
      values[column] = static_cast<float>(random.sample_normal()) + values[column - 1] / 2;
    const auto weight = static_cast<float>(random.sample_uniform(0.5, 2));
    halves[row % 7 == 0 ? 0 : 1].add_row(std::span(values).first(kInputCount),
                                         std::span(values).last(2), weight);
    data.row(row) =
        Eigen::RowVectorXf::Map(values.data(), data.cols()).cast<double>() * std::sqrt(weight);
  }
  for (NormalEquations& half : halves) half.flush_rows();
  halves[0].add_equations(halves[1]);
  const RidgeSolution solution(halves[0], kLambda);

  for (const int used_count : {kInputCount, 70}) {
    const Eigen::MatrixXd inputs = data.leftCols(used_count);
    Eigen::MatrixXd gram = inputs.transpose() * inputs;
    gram.diagonal().tail(used_count - 1).array() += kLambda;
    const Eigen::MatrixXd expected = gram.ldlt().solve(inputs.transpose() * data.rightCols(2));
    std::vector<float> factors(used_count, 1);
    factors.resize(kInputCount);
    const Matrix weights = solution.compute_weights(factors, 2);
    for (int input = 0; input < kInputCount; ++input) {
      for (const int target : {0, 1})
        EXPECT_NEAR(weights(target, input), input < used_count ? expected(input, target) : 0, 5e-4);
    }
  }
}

}  // namespace
}  // namespace kinema
