#include <numeric>

#include "classify/testing.h"
#include "core/property.h"

namespace kinema {
namespace {

constexpr std::string_view kScaleVoteRecipe = R"(
  type = "vote"
  over = "scales"
  voters.near = { type = "nearest-neighbour", distance = "l1" }
)";

constexpr std::string_view kNestedVoteRecipe = R"(
  type = "vote"
  over = "dictionaries"
  voters.near = { type = "vote", over = "scales", voters.one = { type = "nearest-neighbour" } }
  voters.rbf = { type = "vote", over = "scales", voters.one = { type = "kernel-svm", kernel = "rbf" } }
  voters.flat = { type = "linear-svm" }
)";

/// Three scales of two columns each. At each, class 0 is (1, 0) and class 1 is (0, 1).
ClusterDataset make_three_scale_dataset() {
  ClusterDataset data(2, 0, 6, 0);
  data.task.parts = {{0, 2, 0, {0, 0}}, {2, 2, 0, {1, 0}}, {4, 2, 0, {2, 0}}};
  data.add_row(std::vector<float>{1, 0, 1, 0, 1, 0}, {{0}, 0});
  data.add_row(std::vector<float>{0, 1, 0, 1, 0, 1}, {{1}, 1});
  return data;
}

/// Two scales by two dictionaries, so that a dictionary's columns have a gap.
ClusterDataset split_into_four_parts(ClusterDataset data) {
  data.task.parts = {{0, 10, 0, {0, 0}, 0},
                     {10, 10, 0, {0, 0}, 1},
                     {20, 10, 0, {1, 0}, 0},
                     {30, 10, 0, {1, 0}, 1}};
  return data;
}

std::size_t predict_by_vote(std::string_view recipe, const ClusterDataset& data,
                            const std::vector<float>& row) {
  return find_most_probable_class(
      fit_test_classifier(recipe, data.make_training_set()).classifier->predict_probabilities(row));
}

TEST(VotingClassifier, LowConfidenceMajorityOverridesHighConfidenceVoter) {
  EXPECT_EQ(
      predict_by_vote(kScaleVoteRecipe, make_three_scale_dataset(), {0.49, 0.51, 0.49, 0.51, 1, 0}),
      1);
}

TEST(VotingClassifier, AnEmptyScaleAbstainsAndConfidenceBreaksTheTie) {
  EXPECT_EQ(
      predict_by_vote(kScaleVoteRecipe, make_three_scale_dataset(), {0, 0, 0.6, 0.4, 0.1, 0.9}), 1);
  EXPECT_EQ(
      predict_by_vote(kScaleVoteRecipe, make_three_scale_dataset(), {0, 0, 0.9, 0.1, 0.4, 0.6}), 0);
}

TEST(VotingClassifier, ZeroSignaturePredictsClassTrainedOnZeroRows) {
  ClusterDataset data = make_three_scale_dataset();
  data.task.class_count = 3;
  data.add_row(std::vector<float>(6), {{2}, 2});
  EXPECT_EQ(predict_by_vote(kScaleVoteRecipe, data, std::vector<float>(6)), 2);
}

TEST(VotingClassifier, AdjacentScaleClassifiesSignatureAtCoarserScale) {
  ClusterDataset data(2, 0, 6, 0);
  data.task.parts = {{0, 3, 0, {0, 0}, 0, true}, {3, 3, 0, {1, 0}, 0, true}};
  data.add_row(std::vector<float>{1, 0, 0, 0, 1, 0}, {{0}, 0});
  data.add_row(std::vector<float>{0, 0, 1, 0.2, 0, 0.8}, {{1}, 1});
  const std::vector<float> coarser_scale_row = {0, 0, 0, 1, 0, 0};
  const std::string neighbour_recipe = std::string(kScaleVoteRecipe) + "neighbours = true";
  EXPECT_EQ(predict_by_vote(kScaleVoteRecipe, data, coarser_scale_row), 1);
  EXPECT_EQ(predict_by_vote(neighbour_recipe, data, coarser_scale_row), 0);
  EXPECT_THAT(
      [&] { predict_by_vote(neighbour_recipe, make_three_scale_dataset(), coarser_scale_row); },
      throws_error_with("same codebook"));
}

TEST(VotingClassifier, NestedVoteStoresRowsOnceAndReloads) {
  const ClusterDataset data = split_into_four_parts(ClusterDataset(3, 6, 40, 0.7));
  const auto method = read_classifier(Settings::parse(kNestedVoteRecipe));
  const auto fitted =
      method->fit(data.make_training_set(), 1, Observer::get_null_observer()).classifier;
  const NamedArrays saved = fitted->save();
  EXPECT_EQ(std::ranges::count_if(saved.entries(),
                                  [](const auto& entry) { return entry.first.ends_with("rows"); }),
            1);
  const auto loaded = method->load(saved, data.task);
  const ClusterDataset test_data(3, 20, 40, 0.7, 2);
  EXPECT_GT(test_data.compute_accuracy(*loaded), 0.95);
  EXPECT_EQ(loaded->predict_probabilities(test_data.rows.row(0)),
            fitted->predict_probabilities(test_data.rows.row(0)));
}

TEST(VotingClassifier, DeduplicatesWarnings) {
  WarningRecorder recorder;
  fit_test_classifier(kNestedVoteRecipe,
                      split_into_four_parts(ClusterDataset(3, 1, 40, 1)).make_training_set(),
                      recorder);
  EXPECT_EQ(recorder.warnings.size(), 1);
}

TEST(VotingClassifier, ScoresAreProbabilitiesForRandomData) {
  EXPECT_TRUE(check_property([](std::uint64_t seed) {
    ClusterDataset data =
        split_into_four_parts(ClusterDataset(2 + seed % 3, 1 + seed / 3 % 3, 40, 2, seed));
    Random random(seed);
    for (std::size_t offset = 0; offset < data.rows.values().size(); offset += 10) {
      if (random.sample_index(3) == 0) std::fill_n(data.rows.data() + offset, 10, 0);
    }
    const auto scores = fit_test_classifier(kNestedVoteRecipe, data.make_training_set())
                            .classifier->predict_probabilities(data.rows.row(0));
    RC_ASSERT(std::ranges::min(scores) >= 0);
    RC_ASSERT(std::abs(std::reduce(scores.begin(), scores.end()) - 1) < 1e-5);
  }));
}

TEST(VotingClassifier, RejectsMissingVoters) {
  EXPECT_THAT([] { read_classifier(Settings::parse("type = 'vote'")); },
              throws_error_with("voters"));
}

}  // namespace
}  // namespace kinema
