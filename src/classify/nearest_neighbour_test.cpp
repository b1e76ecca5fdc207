#include "classify/testing.h"

namespace kinema {
namespace {

std::size_t predict_nearest_class(std::string_view distance, const ClusterDataset& data,
                                  const std::vector<float>& row) {
  const std::string recipe =
      "type = 'nearest-neighbour'\ndistance = '" + std::string(distance) + "'";
  return find_most_probable_class(
      fit_test_classifier(recipe, data.make_training_set()).classifier->predict_probabilities(row));
}

TEST(NearestNeighbour, NearestRowDependsOnDistanceMetric) {
  ClusterDataset data(3, 0, 3, 0);
  data.add_row(std::vector<float>{13, 0, 0}, {{0}, 0});      // chi-squared 0.39, L1 3, squared 9
  data.add_row(std::vector<float>{10, 2, 0}, {{1}, 1});      // 2, 2, 4
  data.add_row(std::vector<float>{10, 1.2, 1.2}, {{2}, 2});  // 2.4, 2.4, 2.88
  EXPECT_EQ(predict_nearest_class("chi-squared", data, {10, 0, 0}), 0);
  EXPECT_EQ(predict_nearest_class("l1", data, {10, 0, 0}), 1);
  EXPECT_EQ(predict_nearest_class("euclidean", data, {10, 0, 0}), 2);
}

TEST(NearestNeighbour, AllZeroRowMatchesOnlyAllZeroQueries) {
  ClusterDataset data(2, 0, 3, 0);
  data.add_row(std::vector<float>{0, 0, 0}, {{0}, 0});
  data.add_row(std::vector<float>{0.9, 0.1, 0}, {{1}, 1});
  EXPECT_EQ(predict_nearest_class("l1", data, {0, 0.1, 0.9}), 1);
  EXPECT_EQ(predict_nearest_class("l1", data, {0, 0, 0}), 0);
}

TEST(NearestNeighbour, DropsMirrorImagesThatSwapTheClasses) {
  ClusterDataset data(2, 12, 40, 1);
  const ClusterDataset mirrored_data(2, 12, 40, 1, 2);
  for (int row = 0; row < 24; ++row)
    data.add_row(mirrored_data.rows.row(row ^ 1), {{row % 2}, row / 2, true});
  TrainingSet training_set = data.make_training_set();
  training_set.mirrors_optional = true;
  const FittedClassifier fitted =
      fit_test_classifier("type = 'nearest-neighbour'\ndistance = 'l1'", training_set);
  EXPECT_FALSE(fitted.used_mirrors);
  EXPECT_GT(ClusterDataset(2, 50, 40, 1, 3).compute_accuracy(*fitted.classifier), 0.95);
}

}  // namespace
}  // namespace kinema
