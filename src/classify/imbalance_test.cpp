#include "classify/imbalance.h"

#include "core/testing.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

/// Returns a row that is mostly noise with a weak class signal, as real signatures are.
Matrix make_weak_signal_row(int label, std::uint64_t seed) {
  constexpr std::size_t kFeatureCount = 4000;
  Matrix row = make_random_matrix(1, kFeatureCount, 100 + seed);
  const Matrix class_signal = make_random_matrix(1, kFeatureCount, label);
  for (std::size_t d = 0; d < kFeatureCount; ++d) row(0, d) += 0.3F * class_signal(0, d);
  simd::normalise_l2(row.values(), 0);
  return row;
}

int count_minority_true_positives(std::string_view toml) {
  Matrix rows(0, 4000);
  std::vector<TrainingExample> examples;
  for (int index = 0; index < 62; ++index) {
    const int label = index < 2 ? 0 : 1 + index % 2;
    rows.append_rows(make_weak_signal_row(label, index));
    examples.push_back({{label}, index});
  }
  const TrainingSet training_set{{{{0, rows.cols()}}, 3}, rows, examples};
  const auto fitted =
      read_classifier(Settings::parse(toml))->fit(training_set, 1, Observer::get_null_observer());
  int true_positive_count = 0;
  for (int index = 0; index < 60; ++index) {
    const int label = index % 3;
    const auto scores = fitted.classifier->predict_probabilities(
        make_weak_signal_row(label, 1000 + index).values());
    const bool is_correct = std::ranges::max_element(scores) - scores.begin() == label;
    EXPECT_TRUE(is_correct || label == 0);
    true_positive_count += is_correct && label == 0 ? 1 : 0;
  }
  return true_positive_count;
}

TEST(ImbalanceGains, RecallMinorityClassWithoutErrorsOnOtherClasses) {
  EXPECT_EQ(count_minority_true_positives(""), 20);
  EXPECT_LT(count_minority_true_positives("balanced = false"), 5);
}

TEST(ImbalanceGains, AreOneForBalancedClasses) {
  const TrainingSet training_set{
      {{}, 2}, {}, {{{0}, 0}, {{1}, 0}, {{0}, 1}, {{1}, 2}, {{1}, 2, true}}};
  EXPECT_THAT(compute_imbalance_gains(training_set, std::vector<std::size_t>{0, 1, 2, 3, 4}),
              testing::Each(1));
}

}  // namespace
}  // namespace kinema
