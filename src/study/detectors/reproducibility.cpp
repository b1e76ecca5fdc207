// Section 3.7.3 of the thesis: the fraction of features that are detected again after a transform.

#include <array>

#include "core/threads.h"
#include "core/throw_error.h"
#include "study/detectors/filter_plots.h"
#include "study/detectors/videos.h"
#include "study/detectors/views.h"

namespace kinema {
namespace detectors {
namespace {

constexpr std::array kOverlapThresholds = {0.1, 0.2, 0.3, 0.4, 0.6, 0.8};

/// One of the thesis's geometric transforms.
struct WarpCase {
  std::string test_name;
  RowKey parameters;
  Warp warp;
};

std::vector<WarpCase> make_thesis_warp_cases() {
  std::vector<WarpCase> warp_cases;
  for (const double degrees : {-60, -45, -30, -15, 15, 30, 45, 60}) {
    warp_cases.push_back({"rotation", {degrees}, Warp::make_rotation(degrees)});
  }
  for (const double vertical : {0.0, 0.2, 0.4, 0.6}) {
    for (const double horizontal : {0.0, 0.2, 0.4, 0.6}) {
      if (vertical + horizontal == 0) continue;
      warp_cases.push_back(
          {"shear", {vertical, horizontal}, Warp::make_shear(vertical, horizontal)});
    }
  }
  for (const double factor : {2, 3, 4}) {
    warp_cases.push_back({"subsampling", {factor}, Warp::make_subsampling(factor)});
  }
  return warp_cases;
}

/// Scores one video under each warp.
class WarpComparison {
 public:
  WarpComparison(const DetectorSet& detector_set, double min_overlap, const StudyVideo& video,
                 const RunOptions& options)
      : detector_set_(detector_set),
        min_overlap_(min_overlap),
        video_(video),
        options_(options),
        original_(detector_set.detect(video.path, options)) {}

  ScoreAccumulator score_all_warps() const {
    const std::vector<WarpCase> warp_cases = make_thesis_warp_cases();
    std::vector<ScoreAccumulator> scores_by_warp(warp_cases.size());
    parallel_for_each_index(warp_cases.size(), [&](std::size_t index) {
      scores_by_warp[index] = score_warp(warp_cases[index]);
    });
    ScoreAccumulator scores;
    for (const ScoreAccumulator& warp_scores : scores_by_warp) scores.merge(warp_scores);
    for (std::size_t detector = 0; detector < original_.boxes.size(); ++detector) {
      scores.add(
          "summary", {"features_per_second"}, detector,
          original_.boxes[detector].size() / original_.seconds / detector_set_[0].count_scales());
    }
    return scores;
  }

 private:
  ScoreAccumulator score_warp(const WarpCase& warp_case) const {
    const Detections warped = detector_set_.detect(video_.path, options_, warp_case.warp);
    ScoreAccumulator scores;
    for (std::size_t detector = 0; detector < warped.boxes.size(); ++detector) {
      Boxes boxes = warped.boxes[detector];
      for (Box& box : boxes) box = warp_case.warp.apply_inverse(box, original_.size);
      add_detector_scores(warp_case.test_name, warp_case.parameters, detector, boxes, scores);
      if (warp_case.test_name != "subsampling") continue;
      for (std::size_t index = 0; index < boxes.size(); ++index) {
        boxes[index].radius = warped.boxes[detector][index].radius;
      }
      add_detector_scores("subsampling_places", warp_case.parameters, detector, boxes, scores);
    }
    return scores;
  }

  void add_detector_scores(const std::string& test_name, const RowKey& parameters,
                           std::size_t detector, const Boxes& warped,
                           ScoreAccumulator& scores) const {
    const Boxes& original = original_.boxes[detector];
    const std::vector<float> overlaps = compute_max_overlaps(original, warped);
    const auto compute_repeatability = [&](double threshold) {
      PassRateCounter counter(detector_set_[0].count_scales());
      auto overlap = overlaps.begin();
      for (const Boxes* boxes : {&original, &warped}) {
        for (const Box& box : *boxes) counter.add(box.scale, *overlap++ >= threshold);
      }
      return counter.compute_pass_rate();
    };
    const std::optional<double> repeatability = compute_repeatability(min_overlap_);
    scores.add("summary", {test_name}, detector, repeatability);
    scores.add(test_name, parameters, detector, repeatability);
    for (const std::string& label : video_.labels) {
      scores.add("by_class", {label, test_name}, detector, repeatability);
    }
    for (const double threshold : kOverlapThresholds) {
      scores.add(test_name + "_by_overlap", {threshold}, detector,
                 compute_repeatability(threshold));
    }
  }

  const DetectorSet& detector_set_;
  double min_overlap_;
  const StudyVideo& video_;
  const RunOptions& options_;
  Detections original_;
};

using enum ResultTable::Unit;

/// One table per test, with a row for each value of the warp parameters.
std::vector<ResultTable> make_warp_tables() {
  return {
      {"rotation", "Rotation", "", {{"degrees", "Degrees", kCount}}, {}},
      {"shear",
       "Shear",
       "",
       {{"vertical", "Vertical", kNumber}, {"horizontal", "Horizontal", kNumber}},
       {}},
      {"subsampling",
       "Subsampling",
       "Boxes grow by the factor on their way back, so few have a scale that the original has too.",
       {{"factor", "Factor", kCount}},
       {}},
      {"subsampling_places",
       "Places in subsampling",
       "Boxes keep their size on their way back. This asks only whether the same places are found.",
       {{"factor", "Factor", kCount}},
       {}}};
}

ScoreAccumulator compare_warps(const Dataset& data, const DetectorSet& detector_set,
                               const ReproducibilityOptions& study_options,
                               const RunOptions& options, Findings& findings) {
  StudyVideoSet videos(data, options, findings);
  ScoreAccumulator scores = videos.compute_scores(
      "Detecting", [&](const StudyVideo& video, const RunOptions& run_options) {
        return WarpComparison(detector_set, study_options.min_overlap, video, run_options)
            .score_all_warps();
      });
  findings.method.push_back(describe_dataset_usage(data, videos));
  findings.method.push_back(
      fmt::format("Features of each rotated, sheared or subsampled video are taken back to the "
                  "original. Two correspond if their boxes, 3 sigma and 3 tau to each side, "
                  "share at least {:.3g}% of their union.",
                  100 * study_options.min_overlap));

  const auto add_table = [&](ResultTable table) {
    return findings.tables.emplace_back(
        scores.fill_table(std::move(table), study_options.detectors));
  };
  for (const ResultTable& warp_table : make_warp_tables()) {
    const ResultTable filled_table = add_table(warp_table);
    if (warp_table.columns.size() == 1)
      findings.plots.push_back(make_table_plot(filled_table, "Reproducibility"));
    findings.plots.push_back(
        make_table_plot(add_table({warp_table.key + "_by_overlap",
                                   warp_table.title + ", by the overlap that is asked for",
                                   "",
                                   {{"overlap", "Overlap", kFraction}},
                                   {}}),
                        "Reproducibility"));
  }
  add_table({"by_class", "By class", "", {{"class", "Class"}, {"test", "Test"}}, {}});
  return scores;
}

ResultTable make_reproducibility_summary(const ScoreAccumulator& scores,
                                         const ReproducibilityOptions& study_options) {
  ResultTable table{
      "summary", "Reproducibility (the thesis's table 3.2)", "", {{"detector", "Detector"}}, {}};
  if (!study_options.views.empty()) table.columns.push_back({"view", "View", kFraction});
  if (study_options.data) {
    table.caption = "Places are those of subsampling. Features are a second per scale.";
    table.columns.insert(table.columns.end(),
                         {{"rotation", "Rotation", kFraction},
                          {"shear", "Shear", kFraction},
                          {"subsampling", "Subsampling", kFraction},
                          {"subsampling_places", "Places", kFraction},
                          {"features_per_second", "Features a second", kNumber}});
  }
  for (std::size_t detector = 0; detector < study_options.detectors.size(); ++detector) {
    RowKey& row = table.rows.emplace_back(RowKey{study_options.detectors[detector]});
    for (const ResultTable::Column& column : std::span(table.columns).subspan(1)) {
      row.push_back(scores.compute_mean("summary", {column.key}, detector));
    }
  }
  return table;
}

}  // namespace
}  // namespace detectors

Findings study_reproducibility(const Recipe& recipe, const ReproducibilityOptions& study_options,
                               const RunOptions& options) {
  using namespace detectors;
  check_fraction("least_overlap", study_options.min_overlap);
  check_fraction("match_ratio", study_options.match_ratio);
  if (!study_options.data && study_options.views.empty())
    throw_error(ErrorCode::kInvalidArgument,
                "the study requires clips, a directory of views, or both");
  const DetectorSet detector_set(recipe, study_options.detectors);
  Findings findings;
  findings.study = "reproducibility";
  findings.title = "Reproducibility of salient features";
  findings.method = {
      "A score is the share of both videos' features that are found again in the other, averaged "
      "over scales and pairs of videos."};
  findings.recipe = recipe.to_toml();

  ScoreAccumulator scores;
  if (!study_options.views.empty())
    scores.merge(compare_views(detector_set, study_options, options, findings));
  if (study_options.data)
    scores.merge(
        compare_warps(*study_options.data, detector_set, study_options, options, findings));
  findings.tables.insert(findings.tables.begin(),
                         make_reproducibility_summary(scores, study_options));
  add_headline(findings.tables.front(),
               {"view", "rotation", "shear", "subsampling", "subsampling_places"}, findings);
  std::ranges::move(make_filter_plots(detector_set, study_options.detectors),
                    std::back_inserter(findings.plots));
  return findings;
}

}  // namespace kinema
