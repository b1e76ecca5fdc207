#include "metrics/scan_metrics.h"

#include "core/testing.h"
#include "metrics/agreement.h"

namespace kinema {
namespace {

using testing::DoubleEq;
using testing::FieldsAre;
using testing::Optional;

auto is_approximately(double value) { return Optional(DoubleEq(value)); }

TEST(ScanMetrics, CountsFramesAndMatchesEachTrueEventOnce) {
  const LabeledScan labeled_scan{
      {{0, 100}},
      {{0, 10, "a"}, {20, 30, "a"}, {50, 60, "a"}},
      {{0, 10, "a", 0.9}, {70, 80, "a", 0.8}, {20, 24, "a", 0.7}, {26, 30, "a", 0.6}}};
  const ScanMetrics metrics = compute_scan_metrics({&labeled_scan, 1}, {"a", "b"});

  EXPECT_THAT(metrics.frame_accuracy, is_approximately(0.78));
  EXPECT_THAT(metrics.mean_frame_f1, is_approximately(2.0 * 18 / (30 + 28)));
  EXPECT_THAT(metrics.events[0],
              FieldsAre(is_approximately(0.5), is_approximately(2.0 / 3), is_approximately(4.0 / 7),
                        is_approximately((1 + 2.0 / 3) / 3)));
  EXPECT_THAT(metrics.events[1], FieldsAre(is_approximately(0.25), is_approximately(1.0 / 3),
                                           is_approximately(2.0 / 7), is_approximately(1.0 / 3)));
  EXPECT_EQ(metrics.per_class[1].frame_f1, std::nullopt);
}

TEST(ScanMetrics, MergesAdjacentAnnotationsAndIgnoresUnannotatedTime) {
  const LabeledScan labeled_scan{
      {{10, 20}}, {{10, 14, "a"}, {14, 20, "a"}}, {{0, 40, "a", 1}, {50, 60, "a", 1}}};
  const ScanMetrics metrics = compute_scan_metrics({&labeled_scan, 1}, {"a"});

  EXPECT_THAT(metrics.frame_accuracy, is_approximately(1));
  EXPECT_THAT(metrics.events[1].f1, is_approximately(1));
}

TEST(ScanMetrics, FrameIsCorrectOnlyIfAllLabelsMatch) {
  const LabeledScan labeled_scan{
      {{0, 10}}, {{0, 6, "a"}, {4, 8, "b"}}, {{0, 7, "a", 1}, {7, 8, "b", 1}}};

  EXPECT_THAT(compute_scan_metrics({&labeled_scan, 1}, {"a", "b"}).frame_accuracy,
              is_approximately(0.7));
}

TEST(ScanMetrics, ComputesKappaEditScoreAndLooseOverlaps) {
  const LabeledScan labeled_scan{
      {{0, 40}},
      {{0, 10, "a"}, {10, 20, "b"}, {20, 30, "a"}},
      {{0, 2, "a", 1}, {10, 13, "b", 1}, {15, 20, "b", 1}, {20, 30, "a", 1}}};
  const LabeledScan without_events{{{0, 10}}, {}, {}};
  const ScanMetrics metrics =
      compute_scan_metrics(std::array{labeled_scan, without_events}, {"a", "b"});

  const double chance = (20.0 * 12 + 10 * 8 + 20 * 30) / (50 * 50);
  EXPECT_NEAR(*metrics.kappa, (0.8 - chance) / (1 - chance), 1e-12);
  EXPECT_NEAR(*metrics.per_class[1].kappa, (0.96 - 0.704) / (1 - 0.704), 1e-12);
  EXPECT_THAT(metrics.edit_score, is_approximately(0.75));
  EXPECT_THAT(metrics.events[2].f1, is_approximately(6.0 / 7));
  EXPECT_THAT(metrics.events[3].f1, is_approximately(4.0 / 7));
  EXPECT_TRUE(std::ranges::is_sorted(kEventOverlapOrder, {},
                                     [](std::size_t index) { return kEventOverlaps[index]; }));
}

TEST(EditScore, IsTheNormalisedLevenshteinSimilarity) {
  const auto score = [](std::string_view first, std::string_view second) {
    return compute_edit_score(std::vector<std::size_t>(first.begin(), first.end()),
                              std::vector<std::size_t>(second.begin(), second.end()));
  };
  EXPECT_THAT(score("kitten", "sitting"), is_approximately(4.0 / 7));
  EXPECT_THAT(score("intention", "execution"), is_approximately(4.0 / 9));
  EXPECT_THAT(score("", "ab"), is_approximately(0));
  EXPECT_EQ(score("", ""), std::nullopt);
}

}  // namespace
}  // namespace kinema
