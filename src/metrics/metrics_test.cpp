#include "metrics/metrics.h"

#include "core/testing.h"

namespace kinema {
namespace {

using testing::ElementsAre;

LabeledPrediction make_single_label_prediction(std::size_t true_class,
                                               std::optional<std::size_t> top_class) {
  LabeledPrediction prediction{{true_class}, top_class, {}, {0, 0, 0}};
  if (top_class) {
    prediction.predicted_classes = {*top_class};
    prediction.scores[*top_class] = 1;
  }
  return prediction;
}

TEST(Metrics, CountsNullLabelAsErrorAndExcludesEmptyClassFromMeans) {
  const std::vector predictions = {
      make_single_label_prediction(0, 0), make_single_label_prediction(0, 0),
      make_single_label_prediction(0, 2), make_single_label_prediction(0, std::nullopt),
      make_single_label_prediction(1, 1)};
  const Metrics metrics = compute_metrics(predictions, 3);

  EXPECT_DOUBLE_EQ(metrics.accuracy, 0.6);
  EXPECT_DOUBLE_EQ(metrics.mean_class_accuracy, 0.75);
  EXPECT_THAT(metrics.confusion,
              ElementsAre(ElementsAre(2, 0, 1), ElementsAre(0, 1, 0), ElementsAre(0, 0, 0)));
  EXPECT_EQ(metrics.per_class[0].clip_count, 4);
  EXPECT_EQ(metrics.per_class[0].unlabelled_count, 1);
  EXPECT_EQ(metrics.per_class[2].precision, 0);
  EXPECT_EQ(metrics.per_class[2].recall, std::nullopt);
}

TEST(Metrics, CountsEveryLabelOfMultiLabelClip) {
  const std::vector<LabeledPrediction> predictions = {{{0, 1}, 1, {0, 1}, {0.6F, 0.9F}},
                                                      {{0, 1}, 0, {0}, {0.8F, 0.2F}},
                                                      {{0}, 1, {1}, {0.1F, 0.7F}}};
  const Metrics metrics = compute_metrics(predictions, 2);

  EXPECT_DOUBLE_EQ(metrics.accuracy, 2.0 / 3);
  EXPECT_THAT(metrics.confusion, ElementsAre(ElementsAre(2, 1), ElementsAre(1, 1)));
  EXPECT_EQ(metrics.per_class[1].precision, 0.5);
  EXPECT_DOUBLE_EQ(metrics.mean_average_precision, (1 + (1 + 2.0 / 3) / 2) / 2);
}

// The expected values are scikit-learn's accuracy_score, balanced_accuracy_score and
// average_precision_score for the same 200 clips, whose scores take only 11 values.
TEST(Metrics, MatchesScikitLearnOnTiedScores) {
  std::vector<LabeledPrediction> predictions;
  for (std::size_t clip = 0; clip < 200; ++clip) {
    const std::size_t true_class = clip * clip % 7 % 3;
    std::vector<float> scores(3);
    for (std::size_t label = 0; label < 3; ++label) {
      scores[label] =
          static_cast<float>(clip * (37 + label * 16) % 101 % 8 + 3 * (label == true_class));
    }
    const std::size_t top_class = std::ranges::max_element(scores) - scores.begin();
    predictions.push_back({{true_class}, top_class, {top_class}, scores});
  }
  const Metrics metrics = compute_metrics(predictions, 3);

  EXPECT_NEAR(metrics.accuracy, 0.72, 1e-12);
  EXPECT_NEAR(metrics.mean_class_accuracy, 0.7207098205283322, 1e-12);
  EXPECT_NEAR(metrics.mean_average_precision, 0.6726864192218404, 1e-12);
}

TEST(Metrics, DuplicateClipsDoNotNarrowConfidenceInterval) {
  std::vector<LabeledPrediction> original;
  for (std::size_t clip = 0; clip < 30; ++clip) {
    original.push_back(make_single_label_prediction(clip % 2, clip % 5 == 0 ? 2 : clip % 2));
    original.back().clip = std::to_string(clip);
  }
  std::vector<LabeledPrediction> duplicated = original;
  duplicated.insert(duplicated.end(), original.begin(), original.end());
  EXPECT_NEAR(compute_metrics(duplicated, 3).accuracy_interval.low,
              compute_metrics(original, 3).accuracy_interval.low, 1e-9);
}

TEST(Metrics, CorrelatedErrorsAndClassImbalanceWidenConfidenceIntervals) {
  const auto compute_test_metrics = [](auto get_group, auto get_class) {
    std::vector<LabeledPrediction> predictions;
    for (std::size_t clip = 0; clip < 100; ++clip) {
      predictions.push_back(
          make_single_label_prediction(get_class(clip), clip < 20 ? 2 : get_class(clip)));
      predictions.back().group = std::to_string(get_group(clip));
    }
    return compute_metrics(predictions, 3);
  };
  const auto compute_width = [](const ConfidenceInterval& interval) {
    return interval.high - interval.low;
  };
  const auto assign_contiguous_group = [](std::size_t clip) { return clip / 10; };
  const auto assign_round_robin_group = [](std::size_t clip) { return clip % 10; };
  const auto assign_balanced_class = [](std::size_t clip) { return clip % 2; };
  const auto assign_imbalanced_class = [](std::size_t clip) -> std::size_t {
    return clip % 49 == 48;
  };
  EXPECT_GT(
      compute_width(
          compute_test_metrics(assign_contiguous_group, assign_balanced_class).accuracy_interval),
      2 * compute_width(compute_test_metrics(assign_round_robin_group, assign_balanced_class)
                            .accuracy_interval));
  const Metrics imbalanced =
      compute_test_metrics(assign_round_robin_group, assign_imbalanced_class);
  EXPECT_GT(compute_width(imbalanced.mean_class_accuracy_interval),
            1.5 * compute_width(imbalanced.accuracy_interval));
}

TEST(AveragePrecision, EqualsRelevantFractionForTiedScoresInAnyOrder) {
  std::vector<RankedItem> items = {{1, true}, {1, false}, {1, false}, {1, false}};
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random(seed).shuffle(items);
    EXPECT_EQ(compute_average_precision(items), 0.25);
  }
  EXPECT_EQ(compute_average_precision({{1, false}}), std::nullopt);
}

}  // namespace
}  // namespace kinema
