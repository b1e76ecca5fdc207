#include "api/evaluation_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <iterator>

#include "metrics/metrics.h"

namespace kinema {
namespace {

LabeledPrediction make_labeled_prediction(const Clip& clip, const Prediction& prediction,
                                          const std::vector<std::string>& classes) {
  const auto find_class_index = [&](const std::string& label) -> std::size_t {
    return std::ranges::find(classes, label) - classes.begin();
  };
  assert(prediction.scores.size() == classes.size());
  LabeledPrediction labeled;
  labeled.scores = prediction.scores;
  labeled.clip = clip.describe();
  labeled.group = clip.group;
  std::ranges::transform(clip.labels, std::back_inserter(labeled.true_classes), find_class_index);
  std::ranges::transform(prediction.labels, std::back_inserter(labeled.predicted_classes),
                         find_class_index);
  if (prediction.label) {
    labeled.top_class = find_class_index(*prediction.label);
    labeled.predicted_classes.push_back(*labeled.top_class);
  }
  return labeled;
}

MeanAndDeviation compute_mean_and_deviation(const std::vector<FoldSummary>& folds,
                                            double FoldSummary::*metric) {
  const auto count = static_cast<double>(folds.size());
  double sum = 0;
  for (const FoldSummary& fold : folds) sum += fold.*metric;
  double squared_deviation_sum = 0;
  for (const FoldSummary& fold : folds)
    squared_deviation_sum += std::pow(fold.*metric - sum / count, 2);
  return {sum / count, std::sqrt(squared_deviation_sum / (count - 1))};
}

void set_evaluation_descriptions(Evaluation& result, const Dataset& data, const FoldPlan& plan) {
  result.protocol = get_protocol_name(plan.protocol);
  result.protocol_description = plan.description;
  result.data_description = data.description;
  result.grouping_description = data.grouping.description;
  result.partial = data.is_partial();
  if (data.published && !result.skipped.empty()) {
    result.partial = true;
    result.data_description +=
        fmt::format("; partial, for the clips that could not be used ({})", result.skipped.size());
  }
}

}  // namespace

Recipe apply_protocol_overrides(Protocol protocol, const Recipe& recipe) {
  if (protocol != Protocol::kUcfSports) return recipe;
  return Recipe::parse(recipe.to_toml(), recipe.name(), {"training.mirror=on"});
}

void warn_of_possible_leakage(const FoldPlan& plan, Observer& observer) {
  if (!plan.can_leak) return;
  observer.warn(
      "related clips could leak between these folds and inflate the metrics; group them with a "
      "pattern on their names, or with a manifest's group column");
}

Evaluation summarise_folds(const Dataset& data, const FoldPlan& plan,
                           std::vector<std::string> classes,
                           std::span<const FoldResult> fold_results,
                           std::vector<SkippedClip> skipped) {
  assert(fold_results.size() == plan.folds.size());
  Evaluation result;
  result.classes = std::move(classes);
  result.skipped = std::move(skipped);
  set_evaluation_descriptions(result, data, plan);

  std::vector<LabeledPrediction> labeled_predictions;
  std::vector<std::vector<TestedClip>> tests_by_clip(data.clips.size());
  for (std::size_t index = 0; index < fold_results.size(); ++index) {
    const auto& [predictions, training_clip_count, mirrored] = fold_results[index];
    const Fold& fold = plan.folds[index];
    for (std::size_t test_index = 0; test_index < fold.test.size(); ++test_index) {
      const Clip& clip = data.clips[fold.test[test_index]];
      labeled_predictions.push_back(
          make_labeled_prediction(clip, predictions[test_index], result.classes));
      tests_by_clip[fold.test[test_index]].push_back({clip, predictions[test_index], index});
    }
    const Metrics fold_metrics = compute_metrics(
        std::span(labeled_predictions).last(fold.test.size()), result.classes.size());
    result.folds.push_back({fold.name, training_clip_count, fold.test.size(), fold_metrics.accuracy,
                            fold_metrics.mean_class_accuracy, fold_metrics.mean_average_precision,
                            mirrored});
  }
  for (auto& tests : tests_by_clip) std::ranges::move(tests, std::back_inserter(result.clips));
  result.metrics = compute_metrics(labeled_predictions, result.classes.size());
  if (plan.has_independent_splits && plan.folds.size() > 1) {
    result.split_averages = {
        compute_mean_and_deviation(result.folds, &FoldSummary::accuracy),
        compute_mean_and_deviation(result.folds, &FoldSummary::mean_class_accuracy),
        compute_mean_and_deviation(result.folds, &FoldSummary::mean_average_precision)};
  }
  return result;
}

std::vector<CurvePoint> compute_precision_recall_curve(const Evaluation& evaluation,
                                                       std::size_t class_index) {
  std::vector<RankedItem> ranking;
  ranking.reserve(evaluation.clips.size());
  for (const TestedClip& tested : evaluation.clips) {
    ranking.push_back(
        {tested.prediction.scores.at(class_index),
         std::ranges::count(tested.clip.labels, evaluation.classes.at(class_index)) > 0});
  }
  return compute_precision_recall_curve(std::move(ranking));
}

}  // namespace kinema
