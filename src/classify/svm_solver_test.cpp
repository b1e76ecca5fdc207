#include "classify/svm_solver.h"

#if __has_include(<linear.h>)
#include <linear.h>
#endif

#include "classify/gram.h"
#include "classify/testing.h"

namespace kinema {
namespace {

std::vector<BinaryLabeledRow> label_first_class_positive(const ClusterDataset& data) {
  std::vector<BinaryLabeledRow> rows;
  for (const TrainingExample& example : data.examples)
    rows.push_back({rows.size(), example.labels[0] == 0});
  return rows;
}

#if __has_include(<linear.h>)
/// LIBLINEAR's weights, and then its bias.
std::vector<double> fit_liblinear_weights(const ClusterDataset& data, ClassCosts costs) {
  const int column_count = static_cast<int>(data.rows.cols());
  std::vector<std::vector<feature_node>> nodes(data.rows.rows());
  std::vector<feature_node*> row_pointers;
  std::vector<double> targets;
  for (const BinaryLabeledRow& row : label_first_class_positive(data)) {
    for (int c = 0; c < column_count; ++c)
      nodes[row.row_index].push_back({c + 1, data.rows(row.row_index, c)});
    nodes[row.row_index].insert(nodes[row.row_index].end(), {{column_count + 1, 1}, {-1, 0}});
    row_pointers.push_back(nodes[row.row_index].data());
    targets.push_back(row.is_positive ? 1 : -1);
  }
  const problem rows{static_cast<int>(targets.size()), column_count + 1, targets.data(),
                     row_pointers.data(), 1};
  int labels[] = {1, -1};
  double weights[] = {costs.positive, costs.negative};
  parameter options{};
  options.solver_type = L2R_L1LOSS_SVC_DUAL;
  options.eps = 1e-4;
  options.C = 1;
  options.nr_weight = 2;
  options.weight_label = labels;
  options.weight = weights;
  set_print_string_function([](const char*) {});
  model* trained = train(&rows, &options);
  std::vector<double> result(trained->w, trained->w + column_count + 1);
  free_and_destroy_model(&trained);
  return result;
}

TEST(SvmSolver, DescentAgreesWithLiblinear) {
  const ClusterDataset data(3, 50, 20, 2);
  const ClassCosts costs{0.04, 0.02};
  const std::vector<SvmProblem> problems = {{label_first_class_positive(data), costs}};
  BinarySvm actual = make_descent_solver(data.rows, 1)->solve(problems)[0];
  actual.weights.push_back(actual.bias);
  EXPECT_THAT(actual.weights,
              testing::Pointwise(testing::DoubleNear(0.01), fit_liblinear_weights(data, costs)));
}
#else
TEST(SvmSolver, DescentAgreesWithLiblinear) { GTEST_SKIP() << "LIBLINEAR is not installed"; }
#endif

TEST(SvmSolver, DescentResultIsIndependentOfOtherProblems) {
  const ClusterDataset data(3, 50, 20, 2);
  std::vector<SvmProblem> problems(2, {label_first_class_positive(data), {0.04, 0.02}});
  problems[0].rows.resize(100);
  problems[1].costs = {5, 5};
  const auto solver = make_descent_solver(data.rows, 1);
  EXPECT_EQ(solver->solve(problems)[0].weights,
            solver->solve(std::span(problems).first(1))[0].weights);
}

TEST(SvmSolver, BothSolversComputeTheSameVariance) {
  const ClusterDataset data(3, 40, 20, 2);
  EXPECT_NEAR(make_descent_solver(data.rows, 1)->get_variance(),
              make_kernel_solver(compute_gram_matrix(simd::PairwiseMeasure::kProduct, data.rows))
                  ->get_variance(),
              1e-2);
}

TEST(SvmSolver, TwoPointsGiveTheBisectorInEitherOrder) {
  Matrix points(2, 1);
  points(0, 0) = 1;
  points(1, 0) = 3;
  const auto solver =
      make_kernel_solver(compute_gram_matrix(simd::PairwiseMeasure::kProduct, points));
  for (const std::vector<BinaryLabeledRow>& rows :
       {std::vector<BinaryLabeledRow>{{0, false}, {1, true}}, {{1, true}, {0, false}}}) {
    const BinarySvm svm = solver->solve(std::vector<SvmProblem>{{rows, {10, 10}}})[0];
    EXPECT_THAT(svm.weights, testing::ElementsAre(-0.5F, 0.5F));
    EXPECT_FLOAT_EQ(svm.bias, -2);
    EXPECT_DOUBLE_EQ(svm.max_cost_fraction, 0.05);
  }
}

}  // namespace
}  // namespace kinema
