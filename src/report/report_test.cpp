#include "kinema/report.h"

#include <fmt/format.h>

#include <sstream>

#include "api/evaluation_summary.h"
#include "core/testing.h"

namespace kinema {
namespace {

using testing::HasSubstr;
using testing::Not;

struct TestPrediction {
  std::vector<std::string> true_labels;
  Prediction prediction;
};

/// Evaluates numbered clips whose files do not exist.
Evaluation make_test_evaluation(const std::vector<std::string>& classes,
                                const std::vector<TestPrediction>& clips) {
  Dataset dataset;
  FoldPlan plan;
  plan.folds.resize(1);
  FoldResult outcome;
  for (const auto& [true_labels, prediction] : clips) {
    plan.folds[0].test.push_back(dataset.clips.size());
    Clip& clip = dataset.clips.emplace_back();
    clip.path = clip.name = fmt::format("/home/ada/clip{}.mp4", dataset.clips.size());
    clip.labels = true_labels;
    outcome.predictions.push_back(prediction);
  }
  return summarise_folds(dataset, plan, classes, {&outcome, 1}, {});
}

template <class... Result>
std::string render_report_html(const ReportOptions& options, const Result&... result) {
  const TemporaryDirectory directory;
  write_report(directory / "report.html", result..., options);
  std::ostringstream page;
  page << std::ifstream(directory / "report.html").rdbuf();
  return page.str();
}

std::string render_report_html(const Evaluation& evaluation) {
  return render_report_html({.thumbnails = false}, evaluation, Recipe::load("default"));
}

const TestPrediction kHighMarginClip{{"a"}, {"a", {"a"}, {0.9F, 0.1F}}};
const TestPrediction kLowMarginClip{{"b"}, {"b", {"b"}, {0.45F, 0.55F}}};

TEST(Report, SortsMisclassificationsByMargin) {
  const std::string page = render_report_html(make_test_evaluation(
      {"a", "b"},
      {kHighMarginClip, {{"a"}, kLowMarginClip.prediction}, {{"b"}, kHighMarginClip.prediction}}));
  EXPECT_THAT(page, HasSubstr("All 2 mistakes"));
  EXPECT_LT(page.find("clip3.mp4"), page.find("clip2.mp4"));
  EXPECT_LT(page.find("clip2.mp4"), page.find("The closest calls"));
  EXPECT_THAT(page, Not(HasSubstr("/home/ada")));
}

TEST(Report, ShowsSmallestMarginsWhenAllCorrect) {
  const std::string page =
      render_report_html(make_test_evaluation({"a", "b"}, {kHighMarginClip, kLowMarginClip}));
  EXPECT_THAT(page, Not(HasSubstr("mistake")));
  EXPECT_LT(page.find("clip2.mp4"), page.find("clip1.mp4"));
}

TEST(Report, CountsMissedLabelAndEmptyPredictionAsErrors) {
  const std::string page = render_report_html(make_test_evaluation(
      {"a", "b"},
      {kHighMarginClip, {{"a", "b"}, kHighMarginClip.prediction}, {{"b"}, {{}, {}, {0, 0}}}}));
  for (const char* expected_text :
       {"All 2 mistakes", "missed", "No motion to judge", "(no motion)"}) {
    EXPECT_THAT(page, HasSubstr(expected_text));
  }
  EXPECT_LT(page.find("mean average precision"), page.find("mean class accuracy"));
}

TEST(Report, WarnsAboutPartialDataset) {
  Evaluation evaluation = make_test_evaluation({"a", "b"}, {kHighMarginClip, kLowMarginClip});
  EXPECT_THAT(render_report_html(evaluation), Not(HasSubstr("Partial")));
  evaluation.partial = true;
  EXPECT_THAT(render_report_html(evaluation), HasSubstr("Partial data set"));
}

TEST(Report, IsWrittenWhenVideoFilesAreMissing) {
  WarningRecorder observer;
  ReportOptions options;
  options.run.observer = &observer;
  const std::string page = render_report_html(
      options, make_test_evaluation({"a", "b"}, {kHighMarginClip, kLowMarginClip}),
      Recipe::load("default"));
  EXPECT_THAT(page, HasSubstr("No picture"));
  EXPECT_THAT(observer.warnings, testing::Contains(HasSubstr("clip2.mp4")));
}

TEST(Report, RendersFindingsWithMarkupAndMissingValues) {
  using Unit = ResultTable::Unit;
  Findings findings;
  findings.title = "A <b> study";
  findings.headline["hits"] = {{"low", 0.25}, {"high", 0.75}, {"lost", NAN}};
  findings.tables = {{"t",
                      "Table",
                      "",
                      {{"name", "Name"}, {"hits", "Hit rate", Unit::kFraction}},
                      {{"x", NAN}, {"y", {}}}}};
  findings.plots = {{"Empty", "", "x", "y", {}}, {"Flat", "", "x", "y", {{"one", {1}, {0}}}}};
  findings.skipped = {{"/home/ada/a.avi", "its mask is shorter"}};
  const std::string page = render_report_html({}, findings);
  for (const char* expected_text :
       {"A &lt;b&gt; study", "<h3>Hit rate", "75.0%", "…/a.avi: its mask"}) {
    EXPECT_THAT(page, HasSubstr(expected_text));
  }
  EXPECT_LT(page.find("<dt>high"), page.find("<dt>low"));
  EXPECT_THAT(page, Not(testing::ContainsRegex("[-\" >](nan|inf)[%\" <]")));
}

}  // namespace
}  // namespace kinema
