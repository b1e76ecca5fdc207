// Section 3.7.2 of the thesis: the fraction of features that lie on the actor.

#include <array>

#include "core/throw_error.h"
#include "kinema/detector_studies.h"
#include "study/detectors/filter_plots.h"
#include "study/detectors/masks.h"

namespace kinema {
namespace detectors {
namespace {

constexpr std::array kSilhouetteThresholds = {0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5};
constexpr std::array kStrengthThresholds = {0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6};
/// The skew values of the thesis's table 3.1.
constexpr std::array kSkews = {1.0, 2.0 / 3, 0.0};
constexpr std::array kShifts = {-12, -9, -6, -3, 0, 3, 6, 9, 12};
constexpr std::size_t kZeroShiftIndex = 4;
constexpr int kKernelDelay = 6;

class PrecisionStudy {
 public:
  PrecisionStudy(const Recipe& recipe, const PrecisionOptions& options);

  const DetectorSet& detector_set() const { return detector_set_; }
  ScoreAccumulator score_video(const StudyVideo& video, const SilhouetteMask& mask,
                               const RunOptions& options) const;

 private:
  /// One list of boxes, and the silhouette fraction of each.
  struct BoxCoverage {
    const Boxes& boxes;
    const Matrix& fractions;
  };

  PassRateCounter count_on_silhouette(BoxCoverage box_coverage, double min_fraction,
                                      double min_strength,
                                      std::size_t shift_index = kZeroShiftIndex) const;
  Boxes shift_by_peak_lag(Boxes boxes, std::size_t detector) const;
  void add_detector_scores(std::size_t detector, BoxCoverage box_coverage, const StudyVideo& video,
                           double seconds, ScoreAccumulator& scores) const;

  double min_fraction_;
  double min_strength_;
  std::size_t named_detector_count_;
  DetectorSet detector_set_;
  /// Indices in `detector_set_`: one per entry of kSkews, and the delayed copy of each named
  /// filter.
  std::vector<std::size_t> skewed_indices_;
  std::map<std::size_t, std::size_t> delayed_indices_;
};

PrecisionStudy::PrecisionStudy(const Recipe& recipe, const PrecisionOptions& options)
    : min_fraction_(options.min_silhouette_fraction),
      min_strength_(options.min_relative_strength),
      named_detector_count_(options.detectors.size()),
      detector_set_(recipe, options.detectors) {
  for (const double skew : kSkews) {
    SalientOptions skewed = detector_set_.make_detector_options("skewed-gaussian");
    skewed.scale_space.skew = skew;
    skewed_indices_.push_back(detector_set_.add(skewed));
  }
  for (std::size_t detector = 0; detector < named_detector_count_; ++detector) {
    SalientOptions delayed = detector_set_[detector];
    delayed.scale_space.delay_frames = kKernelDelay;
    if (delayed.scale_space.measure->make == nullptr)
      delayed_indices_[detector] = detector_set_.add(delayed);
  }
}

PassRateCounter PrecisionStudy::count_on_silhouette(BoxCoverage box_coverage, double min_fraction,
                                                    double min_strength,
                                                    std::size_t shift_index) const {
  PassRateCounter counter(detector_set_[0].count_scales());
  for (std::size_t index = 0; index < box_coverage.boxes.size(); ++index) {
    const Box& box = box_coverage.boxes[index];
    if (box.relative_strength < min_strength) continue;
    counter.add(box.scale, box_coverage.fractions(index, shift_index) >= min_fraction);
  }
  return counter;
}

/// Shifts `boxes` to the time of the causal filter's response, before delay compensation.
Boxes PrecisionStudy::shift_by_peak_lag(Boxes boxes, std::size_t detector) const {
  const SalientOptions& options = detector_set_[detector];
  std::vector<int> lags;
  for (const double tau : options.scale_space.taus) {
    lags.push_back(options.scale_space.filter->design(tau, options.scale_space.skew).peak_lag);
  }
  for (Box& box : boxes) box.time += lags[options.get_time_scale(box.scale)];
  std::ranges::stable_sort(boxes, {}, &Box::time);
  return boxes;
}

void PrecisionStudy::add_detector_scores(std::size_t detector, BoxCoverage box_coverage,
                                         const StudyVideo& video, double seconds,
                                         ScoreAccumulator& scores) const {
  const std::size_t scale_count = detector_set_[0].count_scales();
  const auto add_precision_and_rate = [&](const std::string& table, const RowKey& row,
                                          const PassRateCounter& counter) {
    scores.add(table, row, detector, counter.compute_pass_rate());
    scores.add(table + "_rate", row, detector, counter.count_features() / scale_count / seconds);
  };
  const PassRateCounter overall = count_on_silhouette(box_coverage, min_fraction_, min_strength_);
  add_precision_and_rate("summary", {}, overall);
  scores.add("passed", {}, detector, overall.count_passed());
  scores.add("all", {}, detector, overall.count_features());
  for (const std::string& label : video.labels)
    add_precision_and_rate("by_class", {label}, overall);
  for (std::size_t scale = 0; scale < scale_count; ++scale) {
    const RowKey row = make_scale_row_key(detector_set_[0], scale);
    scores.add("by_scale", row, detector, overall.compute_pass_rate(scale));
    scores.add("by_scale_rate", row, detector, overall.count_features(scale) / seconds);
  }
  for (const double threshold : kSilhouetteThresholds) {
    scores.add("by_silhouette", {threshold}, detector,
               count_on_silhouette(box_coverage, threshold, min_strength_).compute_pass_rate());
  }
  for (const double strength : kStrengthThresholds) {
    add_precision_and_rate("by_strength", {strength},
                           count_on_silhouette(box_coverage, min_fraction_, strength));
  }
  for (std::size_t shift_index = 0; shift_index < kShifts.size(); ++shift_index) {
    scores.add("by_shift", {1.0 * kShifts[shift_index]}, detector,
               count_on_silhouette(box_coverage, min_fraction_, min_strength_, shift_index)
                   .compute_pass_rate());
  }
}

ScoreAccumulator PrecisionStudy::score_video(const StudyVideo& video, const SilhouetteMask& mask,
                                             const RunOptions& options) const {
  Detections detections = detector_set_.detect(video.path, options);
  std::size_t lagged_list_index = detections.boxes.size();
  for (const auto& [detector, delayed_index] : delayed_indices_) {
    detections.boxes.push_back(shift_by_peak_lag(detections.boxes[detector], detector));
  }
  const SilhouetteMask::Coverage coverage = mask.compute_coverage(detections, kShifts);
  const auto get_box_coverage = [&](std::size_t list_index) {
    return BoxCoverage{detections.boxes[list_index], coverage.fractions[list_index]};
  };
  const auto count_list = [&](std::size_t list_index) {
    return count_on_silhouette(get_box_coverage(list_index), min_fraction_, min_strength_);
  };

  ScoreAccumulator scores;
  scores.add("silhouette", {}, 0, coverage.overall_fraction);
  for (std::size_t detector = 0; detector < named_detector_count_; ++detector) {
    add_detector_scores(detector, get_box_coverage(detector), video, detections.seconds, scores);
  }
  for (std::size_t skew = 0; skew < kSkews.size(); ++skew) {
    const PassRateCounter skewed = count_list(skewed_indices_[skew]);
    scores.add("by_skew", {kSkews[skew]}, 0, skewed.compute_pass_rate());
    scores.add("by_skew", {kSkews[skew]}, 1,
               skewed.count_features() / detector_set_[0].count_scales() / detections.seconds);
  }
  for (const auto& [detector, delayed_index] : delayed_indices_) {
    scores.add("by_kernel", {"peak at the origin"}, detector,
               count_list(detector).compute_pass_rate());
    scores.add("by_kernel", {fmt::format("{} later, moved back", kKernelDelay)}, detector,
               count_list(delayed_index).compute_pass_rate());
    scores.add("by_kernel", {"causal, not moved back"}, detector,
               count_list(lagged_list_index++).compute_pass_rate());
  }
  return scores;
}

using enum ResultTable::Unit;

ResultTable make_precision_summary(const ScoreAccumulator& scores,
                                   std::span<const std::string> names) {
  ResultTable table{
      "summary",
      "Precision (the thesis's table 3.2)",
      "The margin is half of a 95% interval over videos. Pooled precision counts "
      "every feature alike, so fine scales and busy videos weigh more. Features are a second per "
      "scale. The last two columns count all that the recipe finds, however weak.",
      {{"detector", "Detector"},
       {"precision", "Precision", kFraction},
       {"margin", "Margin", kFraction},
       {"pooled", "Pooled", kFraction},
       {"features_per_second", "Features a second", kNumber},
       {"precision_of_all", "Precision of all", kFraction},
       {"all_per_second", "All features", kNumber}},
      {}};
  for (std::size_t detector = 0; detector < names.size(); ++detector) {
    const double feature_count = std::get<double>(scores.compute_mean("all", {}, detector));
    ResultTable::Cell pooled;
    if (feature_count > 0)
      pooled = std::get<double>(scores.compute_mean("passed", {}, detector)) / feature_count;
    table.rows.push_back({names[detector], scores.compute_mean("summary", {}, detector),
                          scores.compute_margin("summary", {}, detector), pooled,
                          scores.compute_mean("summary_rate", {}, detector),
                          scores.compute_mean("by_strength", {0.0}, detector),
                          scores.compute_mean("by_strength_rate", {0.0}, detector)});
  }
  return table;
}

ResultTable make_skew_table(const ScoreAccumulator& scores) {
  ResultTable table{"by_skew",
                    "Skewed Gaussians (table 3.1)",
                    "Skew is the width of the rising side over that of the falling side: 1 is the "
                    "Gabor filter, and 0 is one-sided.",
                    {{"skew", "Skew", kNumber},
                     {"precision", "Precision", kFraction},
                     {"features_per_second", "Features a second per scale", kNumber}},
                    {}};
  for (const double skew : kSkews) {
    table.rows.push_back({skew, scores.compute_mean("by_skew", {skew}, 0),
                          scores.compute_mean("by_skew", {skew}, 1)});
  }
  return table;
}

void add_precision_tables(const ScoreAccumulator& scores, std::span<const std::string> names,
                          Findings& findings) {
  const auto add_table = [&](ResultTable table,
                             ResultTable::Unit unit = kFraction) -> const ResultTable& {
    return findings.tables.emplace_back(scores.fill_table(std::move(table), names, unit));
  };
  const auto add_table_with_rate = [&](const std::string& key, const std::string& dimension,
                                       const std::string& caption,
                                       const std::vector<ResultTable::Column>& columns) {
    add_table({key, "Precision by " + dimension, caption, columns, {}});
    add_table({key + "_rate", "Features a second per scale, by " + dimension, "", columns, {}},
              kNumber);
  };
  add_table_with_rate("by_scale", "scale", "Sigma is in pixels, and tau in steps.",
                      make_scale_columns());
  add_table_with_rate("by_class", "class", "", {{"class", "Class"}});
  add_table_with_rate(
      "by_strength", "strength threshold",
      "The share of the strongest feature's strength that a feature needs. With 0, all "
      "that the recipe finds count.",
      {{"strength", "Strength", kFraction}});
  findings.plots.push_back(make_table_plot(findings.tables.end()[-2], "Precision"));
  findings.plots.push_back(
      make_table_plot(add_table({"by_silhouette",
                                 "Precision by silhouette threshold",
                                 "The share of a feature's box that must be silhouette.",
                                 {{"silhouette", "Silhouette", kFraction}},
                                 {}}),
                      "Precision"));
  findings.tables.push_back(make_skew_table(scores));
  add_table({"by_kernel",
             "Precision with shifted kernels (eq. 3.34)",
             "A kernel that is delayed only delays its output, so features can be moved back.",
             {{"kernel", "Kernel"}},
             {}});
  findings.plots.push_back(
      make_table_plot(add_table({"by_shift",
                                 "Precision by shift in time",
                                 "The kernel's peak is this many steps after the origin, "
                                 "and its features are not moved back.",
                                 {{"shift", "Shift", kCount}},
                                 {}}),
                      "Precision"));
}

}  // namespace
}  // namespace detectors

Findings study_precision(const Dataset& data, const Recipe& recipe,
                         const PrecisionOptions& study_options, const RunOptions& options) {
  using namespace detectors;
  check_fraction("least_silhouette", study_options.min_silhouette_fraction);
  check_fraction("least_strength", study_options.min_relative_strength);
  const PrecisionStudy precision(recipe, study_options);
  const MaskFinder masks(study_options.masks, list_unique_videos(data));
  Findings findings;
  findings.study = "precision";
  findings.title = "Precision of salient features";
  findings.recipe = recipe.to_toml();

  StudyVideoSet videos(data, options, findings);
  const ScoreAccumulator scores = videos.compute_scores(
      "Detecting", [&](const StudyVideo& video, const RunOptions& run_options) {
        return precision.score_video(
            video, SilhouetteMask(masks.find_mask(video), video.info, run_options.video),
            run_options);
      });
  findings.method = {
      describe_dataset_usage(data, videos),
      fmt::format("A feature counts if it has {:.3g}% of the strength of its scale's strongest.",
                  100 * study_options.min_relative_strength),
      fmt::format("A feature is on the actor if its box, 3 sigma and 3 tau to each side, is at "
                  "least {:.3g}% silhouette. Silhouettes fill {:.1f}% of these videos.",
                  100 * study_options.min_silhouette_fraction,
                  100 * std::get<double>(scores.compute_mean("silhouette", {}, 0))),
      "Precision is the share of features that are on the actor, averaged over scales and videos."};
  findings.tables.push_back(make_precision_summary(scores, study_options.detectors));
  add_headline(findings.tables.front(), {"precision", "features_per_second"}, findings);
  add_precision_tables(scores, study_options.detectors, findings);
  std::ranges::move(make_filter_plots(precision.detector_set(), study_options.detectors),
                    std::back_inserter(findings.plots));
  return findings;
}

}  // namespace kinema
