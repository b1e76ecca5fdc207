#include "temporal/detector.h"

#include "core/random.h"
#include "core/testing.h"
#include "temporal/thresholds.h"
#include "temporal/uncertainty_sampler.h"

namespace kinema {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Gt;
using testing::Lt;

/// Class k lies along axis k, and the last axis belongs to no class.
Detector fit_test_detector(bool with_background) {
  WindowPlan plan;
  plan.has_background_class = with_background;
  plan.motion_gate.static_scores = {0, 0};
  plan.median_durations = {2, 2};
  Matrix signatures(120, 4);
  Random random(1);
  for (int row = 0; row < 120; ++row) {
    const int label = row % (with_background ? 3 : 2);
    for (float& value : signatures.row(row))
      value = static_cast<float>(0.02 * random.sample_normal());
    signatures(row, label) += 1;
    plan.windows.push_back({0, row, 1});
    plan.examples.push_back({{label}, row / 12});
  }
  return Detector::load(Detector::fit(plan, signatures, false, 0).save(), 2, 4, false);
}

TEST(Detector, AmbiguityBetweenClassesDoesNotFavourBackground) {
  const Detector detector = fit_test_detector(true);

  EXPECT_THAT(detector.predict_scores(std::array{1.F, 0.F, 0.F, 0.F}, 0, false).emission_scores,
              ElementsAre(Gt(2), Lt(0)));
  EXPECT_THAT(detector.predict_scores(std::array{0.F, 0.F, 1.F, 0.F}, 0, false).emission_scores,
              Each(Lt(-2)));
  EXPECT_THAT(detector.predict_scores(std::array{.5F, .5F, 0.F, 0.F}, 0, false).emission_scores,
              Each(Gt(2)));
  EXPECT_THAT(detector.predict_static_scores().emission_scores, Each(Lt(-2)));
}

TEST(Detector, RejectsUnknownMotionWithoutBackgroundClass) {
  const Detector detector = fit_test_detector(false);
  const std::array unknown = {0.F, 0.F, 0.F, 1.F};

  EXPECT_THAT(detector.predict_scores(unknown, 0, false).emission_scores, Each(Lt(0)));
  EXPECT_THAT(detector.predict_scores(unknown, 0, true).emission_scores, Each(Lt(0)));
  EXPECT_GT(detector.predict_scores(std::array{1.F, 0.F, 0.F, 0.F}, 0, true).emission_scores[0], 0);
}

TEST(Detector, RejectUnknownIsStricterThanDefault) {
  const Detector detector = fit_test_detector(false);
  const std::array atypical = {.7F, 0.F, 0.F, .7F};

  EXPECT_GT(detector.predict_scores(atypical, 0, false).emission_scores[0], 0);
  EXPECT_LT(detector.predict_scores(atypical, 0, true).emission_scores[0], 0);
}

TEST(Detector, LabelsAllMotionWithoutStoredNoveltyModel) {
  NamedArrays arrays = fit_test_detector(false).save();
  arrays.extract("class_means", 2, 4);
  const Detector detector = Detector::load(std::move(arrays), 2, 4, false);

  const std::array unknown = {0.F, 0.F, 0.F, 1.F};
  EXPECT_GT(std::ranges::max(detector.predict_scores(unknown, 0, false).emission_scores), 0);
}

TEST(Thresholds, IncreaseWithClassImbalance) {
  const auto fit_threshold = [](double background_weight) {
    Random random(2);
    std::vector<ValidationWindow> windows;
    for (int count = 0; count < 2000; ++count) {
      const bool is_positive = count % 2 == 0;
      windows.push_back({is_positive, is_positive ? 1 : background_weight, 0,
                         static_cast<float>(2 * random.sample_normal() + (is_positive ? 3 : -3))});
    }
    return find_best_threshold(windows);
  };
  EXPECT_EQ(fit_threshold(1), 0);
  EXPECT_GT(fit_threshold(100), 2);
}

TEST(UncertaintySampler, SortsSegmentsByDescendingUncertainty) {
  const std::vector<std::string> event_classes = {"a", "b"};
  UncertaintySampler sampler(event_classes, 2);
  const std::vector<std::vector<float>> scores = {{0.8, 0}, {1, 0},      {0, 0.55}, {0, 0.45},
                                                  {0, 0},   {0.5, 0.25}, {0, 1}};
  for (std::size_t index = 0; index < scores.size(); ++index)
    sampler.add(index, index + 1.0, scores[index]);
  EXPECT_THAT(std::move(sampler).finish(),
              ElementsAre(FieldsAre(2, 4, "b", DoubleNear(0.5, 1e-6)), FieldsAre(5, 6, "a", 0.5)));
}

}  // namespace
}  // namespace kinema
