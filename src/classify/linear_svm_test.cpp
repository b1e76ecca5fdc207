#include <tbb/global_control.h>

#include "classify/gram.h"
#include "classify/testing.h"

namespace kinema {
namespace {

TEST(LinearSvm, MeanConfidenceMatchesAccuracy) {
  const FittedClassifier fitted =
      fit_test_classifier("", ClusterDataset(4, 40, 60, 4).make_training_set());
  const ClusterDataset test_data(4, 200, 60, 4, 2);
  double confidence = 0;
  for (std::size_t row = 0; row < test_data.rows.rows(); ++row) {
    confidence +=
        std::ranges::max(fitted.classifier->predict_probabilities(test_data.rows.row(row)));
  }
  const double accuracy = test_data.compute_accuracy(*fitted.classifier);
  EXPECT_GT(accuracy, 0.5);  // Twice chance; the classes overlap on purpose.
  EXPECT_NEAR(confidence / test_data.rows.rows(), accuracy, 0.07);
  EXPECT_NEAR(fitted.validation_accuracy.value_or(0), accuracy, 0.1);
}

TEST(LinearSvm, OneRowPerClassUsesDefaultsAndWarns) {
  WarningRecorder recorder;
  const FittedClassifier fitted =
      fit_test_classifier("", ClusterDataset(3, 1, 50, 0.3).make_training_set(), recorder);
  EXPECT_EQ(ClusterDataset(3, 10, 50, 0.3, 2).compute_accuracy(*fitted.classifier), 1);
  EXPECT_FALSE(fitted.validation_accuracy);
  EXPECT_THAT(recorder.warnings, testing::ElementsAre(testing::HasSubstr("default parameters")));
}

TEST(LinearSvm, ValidationDoesNotSplitGroups) {
  ClusterDataset duplicates(2, 0, 200, 0);
  const Matrix noise = make_random_matrix(60, 200, 5);
  for (int row = 0; row < 120; ++row)
    duplicates.add_row(noise.row(row / 2), {{row / 2 % 2}, row / 2});
  EXPECT_LT(fit_test_classifier("", duplicates.make_training_set()).validation_accuracy.value_or(1),
            0.75);
}

TEST(LinearSvm, LearnsClassOfAllZeroRows) {
  ClusterDataset data(2, 5, 30, 0.3);
  data.task.class_count = 3;
  for (int group = 0; group < 5; ++group) data.add_row(std::vector<float>(30), {{2}, group});
  EXPECT_EQ(data.compute_accuracy(*fit_test_classifier("", data.make_training_set()).classifier),
            1);
}

TEST(LinearSvm, IdenticalRowsGiveFiniteProbabilities) {
  ClusterDataset data(2, 0, 8, 0);
  for (int row = 0; row < 6; ++row) data.add_row(std::vector<float>(8), {{row % 2}, row});
  const auto probabilities = fit_test_classifier("", data.make_training_set())
                                 .classifier->predict_probabilities(data.rows.row(0));
  EXPECT_NEAR(probabilities[0] + probabilities[1], 1, 1e-6);
}

TEST(LinearSvm, ClassWeightsImproveMinorityClassAccuracy) {
  ClusterDataset data(2, 0, 3, 0);
  const ClusterDataset pool(2, 200, 3, 1.5);
  for (std::size_t row = 0; row < pool.rows.rows(); ++row) {
    if (row % 2 == 0 || row < 24) data.add_row(pool.rows.row(row), pool.examples[row]);
  }
  const ClusterDataset test_data(2, 300, 3, 1.5, 2);
  EXPECT_GT(
      test_data.compute_accuracy(*fit_test_classifier("", data.make_training_set()).classifier),
      test_data.compute_accuracy(
          *fit_test_classifier("balanced = false", data.make_training_set()).classifier) +
          0.05);
}

TEST(LinearSvm, DropsMirroredRowsOnlyIfValidationLossIncreases) {
  for (const bool swaps_classes : {false, true}) {
    ClusterDataset data(2, 12, 40, 1);
    const ClusterDataset mirrored_data(2, 12, 40, 1, 2);
    for (int row = 0; row < 24; ++row) {
      data.add_row(mirrored_data.rows.row(swaps_classes ? row ^ 1 : row),
                   {{row % 2}, row / 2, true});
    }
    TrainingSet training_set = data.make_training_set();
    EXPECT_TRUE(fit_test_classifier("", training_set).used_mirrors);
    training_set.mirrors_optional = true;
    const FittedClassifier fitted = fit_test_classifier("", training_set);
    EXPECT_EQ(fitted.used_mirrors, !swaps_classes);
    EXPECT_GT(ClusterDataset(2, 50, 40, 1, 3).compute_accuracy(*fitted.classifier), 0.95);
  }
}

TEST(LinearSvm, ScoresMultilabelClassesIndependently) {
  ClusterDataset data(2, 0, 10, 0);
  data.task.is_multilabel = true;
  Matrix rows = make_random_matrix(80, 10, 3);
  for (int row = 0; row < 80; ++row) {
    TrainingExample example{{}, row};
    for (const int label : {0, 1}) {
      if ((row >> label & 1) == 0) continue;
      rows(row, label) += 10;
      example.labels.push_back(label);
    }
    data.add_row(rows.row(row), example);
  }
  const FittedClassifier fitted = fit_test_classifier("", data.make_training_set());
  for (int row = 0; row < 4; ++row) {
    const std::vector<float> probabilities =
        fitted.classifier->predict_probabilities(rows.row(row));
    EXPECT_NEAR(probabilities[0], row & 1, 0.2);
    EXPECT_NEAR(probabilities[1], row >> 1, 0.2);
  }
}

TEST(LinearSvm, FitsRowCountAboveGramLimit) {
  const FittedClassifier fitted = fit_test_classifier(
      "cost = 1", ClusterDataset(2, kMaxGramRows / 2 + 1, 16, 0.5).make_training_set());
  EXPECT_GT(ClusterDataset(2, 100, 16, 0.5, 2).compute_accuracy(*fitted.classifier), 0.98);
}

TEST(LinearSvm, IsIndependentOfThreadCount) {
  const ClusterDataset data(3, 70, 1500, 8);
  const NamedArrays multithreaded =
      fit_test_classifier("", data.make_training_set()).classifier->save();
  const tbb::global_control single_thread(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_TRUE(fit_test_classifier("", data.make_training_set()).classifier->save().entries() ==
              multithreaded.entries());
}

TEST(LinearSvm, RoundTripsAndValidatesArrayShapes) {
  ClusterDataset data(3, 6, 20, 1);
  const auto method = read_classifier(Settings::parse(""));
  const auto fitted =
      method->fit(data.make_training_set(), 1, Observer::get_null_observer()).classifier;
  EXPECT_EQ(method->load(fitted->save(), data.task)->predict_probabilities(data.rows.row(0)),
            fitted->predict_probabilities(data.rows.row(0)));
  data.task.class_count = 4;
  EXPECT_THAT([&] { method->load(fitted->save(), data.task); },
              throws_error_with("weights", "4 by 20"));
}

}  // namespace
}  // namespace kinema
