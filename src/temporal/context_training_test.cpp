#include "temporal/context_training.h"

#include <array>

#include "core/random.h"
#include "core/testing.h"
#include "temporal/context_scorer.h"

namespace kinema {
namespace {

constexpr double kTestStepSeconds = 0.16;
constexpr std::size_t kTestSegmentSteps = 20;

/// Class 2 follows each segment of class 0, and 3 each of 1. The first source shows 2 and 3 alike,
/// and the second is noise.
struct SyntheticRecording {
  SyntheticRecording(const TableLayout& layout, int group) {
    Random random(group);
    std::array values{Matrix(0, 3), Matrix(0, 40)};
    for (int segment = 0; segment < 40; ++segment) {
      const int label =
          segment % 2 == 0 ? static_cast<int>(random.sample_index(2)) : labels.back() + 2;
      const double start = static_cast<double>(labels.size()) * kTestStepSeconds;
      segments.push_back({start, start + kTestSegmentSteps * kTestStepSeconds, label, group});
      for (std::size_t step = 0; step < kTestSegmentSteps; ++step) {
        labels.push_back(label);
        for (Matrix& source : values) {
          std::vector<float> row(source.cols());
          for (float& value : row) value = static_cast<float>(random.sample_normal());
          if (&source == values.data()) row[std::min(label, 2)] += 2;
          source.append_row(row);
        }
      }
    }
    table = {0, segments.back().end,
             layout.pack_rows(std::vector(labels.size(), StepStatus{9, 0}), values)};
  }

  TableSlice table;
  std::vector<AnnotatedSegment> segments;
  std::vector<int> labels;
};

class ContextTraining : public testing::Test {
 protected:
  FittedContextModel fit_model() const {
    const std::vector<AnnotatedSlice> slices = {{&recordings[0].table, recordings[0].segments},
                                                {&recordings[1].table, recordings[1].segments},
                                                {&recordings[2].table, recordings[2].segments}};
    const std::vector<StepOffsets> windows = {{-1, 2}, {-10, 0}, {-25, -10}, {-40, -25}};
    return fit_context_model(
        {slices, layout, {{{{{3, windows, 3}}}}, {{{{30, windows, 3}}}}}, 4, kTestStepSeconds});
  }

  std::vector<std::vector<float>> score_test_recording(const ContextModel& model,
                                                       std::size_t batch_size) const {
    std::vector<std::vector<float>> scores;
    ContextScorer scorer(
        model, {}, [&](TimeStepIndex, const StepScores& step) { scores.push_back(step.scores); });
    const std::size_t row_count = recordings[3].labels.size();
    for (std::size_t first = 0; first < row_count; first += batch_size)
      scorer.add_rows(layout.slice_rows(recordings[3].table.rows, first,
                                        std::min(batch_size, row_count - first)));
    scorer.finish();
    return scores;
  }

  TableLayout layout{{3, 40}};
  std::vector<SyntheticRecording> recordings{{layout, 0}, {layout, 1}, {layout, 2}, {layout, 3}};
};

TEST_F(ContextTraining, UsesContextAndGivesCalibratedScores) {
  const auto scores = score_test_recording(fit_model().model, 1000);
  ASSERT_EQ(scores.size(), recordings[3].labels.size());
  double accuracy = 0;
  double confidence = 0;
  for (std::size_t step = 0; step < scores.size(); ++step) {
    const auto top = std::ranges::max_element(scores[step]);
    accuracy +=
        (top - scores[step].begin() == recordings[3].labels[step] ? 1.0 : 0.0) / scores.size();
    confidence += *top / scores.size();
  }
  EXPECT_GT(accuracy, 0.85);  // Without context, at most 0.75 is possible.
  EXPECT_NEAR(confidence, accuracy, 0.06);
}

TEST_F(ContextTraining, DownweightsUninformativeSource) {
  EXPECT_LT(fit_model().term_weights[1], 0.4);
}

TEST_F(ContextTraining, ScoresDependOnNeitherBatchSizeNorReloading) {
  const ContextModel model = fit_model().model;
  EXPECT_EQ(score_test_recording(model, 1000),
            score_test_recording(ContextModel::load(model.chains(), layout, model.save()), 7));
}

TEST(StepLabels, BridgesShortGapsAndLeavesLongOnesUnknown) {
  const TableSlice table{10, 12, {}};
  const AnnotatedSlice slice{&table, {{10, 10.4, 0}, {10.6, 10.8, 1}, {11.8, 11.81, std::nullopt}}};
  EXPECT_THAT(label_steps(slice, 10, 0.2, {2, false}).states.front(),
              testing::ElementsAre(0, 0, 0, 1, -1, -1, -1, -1, -1, 2));
}

}  // namespace
}  // namespace kinema
