#include "metrics/metrics.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <map>
#include <utility>

#include "metrics/confidence.h"

namespace kinema {
namespace {

bool has_class(const std::vector<std::size_t>& classes, std::size_t class_index) {
  return std::ranges::find(classes, class_index) != classes.end();
}

std::optional<double> compute_fraction(double numerator, std::size_t denominator) {
  if (denominator == 0) return std::nullopt;
  return numerator / static_cast<double>(denominator);
}

/// Each true label counts once: on the diagonal if it was predicted, else in column `top_class`.
std::vector<std::size_t> compute_confusion_row(std::span<const LabeledPrediction> predictions,
                                               std::size_t label, std::size_t class_count) {
  std::vector<std::size_t> row(class_count);
  for (const LabeledPrediction& prediction : predictions) {
    if (!prediction.top_class || !has_class(prediction.true_classes, label)) continue;
    ++row[has_class(prediction.predicted_classes, label) ? label : *prediction.top_class];
  }
  return row;
}

ClassMetrics compute_class_metrics(std::span<const LabeledPrediction> predictions,
                                   std::size_t label) {
  ClassMetrics metrics;
  std::size_t predicted_count = 0;
  double true_positive_count = 0;
  std::vector<RankedItem> ranking;
  ranking.reserve(predictions.size());
  for (const LabeledPrediction& prediction : predictions) {
    const bool is_true = has_class(prediction.true_classes, label);
    const bool is_predicted = has_class(prediction.predicted_classes, label);
    metrics.clip_count += is_true;
    metrics.unlabelled_count += is_true && !prediction.top_class;
    predicted_count += is_predicted;
    true_positive_count += is_true && is_predicted;
    ranking.push_back({prediction.scores[label], is_true});
  }
  metrics.precision = compute_fraction(true_positive_count, predicted_count);
  metrics.recall = compute_fraction(true_positive_count, metrics.clip_count);
  metrics.average_precision = compute_average_precision(std::move(ranking));
  return metrics;
}

double compute_macro_average(const std::vector<ClassMetrics>& classes,
                             std::optional<double> ClassMetrics::*metric) {
  double sum = 0;
  std::size_t count = 0;
  for (const ClassMetrics& metrics : classes) {
    sum += (metrics.*metric).value_or(0);
    count += (metrics.*metric).has_value();
  }
  return sum / static_cast<double>(count);
}

/// `score_prediction(prediction)` returns the prediction's total and correct weight in the metric.
template <class ScoreFunction>
ConfidenceInterval compute_grouped_interval(std::span<const LabeledPrediction> predictions,
                                            ScoreFunction score_prediction) {
  std::map<std::string, std::map<std::string, WeightedScore>> clips_by_group;
  for (std::size_t index = 0; index < predictions.size(); ++index) {
    const LabeledPrediction& prediction = predictions[index];
    const std::string clip = prediction.clip.empty() ? std::to_string(index) : prediction.clip;
    clips_by_group[prediction.group.empty() ? '\n' + clip : prediction.group][clip] +=
        score_prediction(prediction);
  }
  std::vector<std::vector<WeightedScore>> groups;
  for (const auto& [group, clips] : clips_by_group) {
    groups.emplace_back();
    for (const auto& [clip, score] : clips) groups.back().push_back(score);
  }
  return compute_confidence_interval(groups);
}

bool is_correct(const LabeledPrediction& prediction) {
  return prediction.top_class && has_class(prediction.true_classes, *prediction.top_class);
}

void add_confidence_intervals(Metrics& metrics, std::span<const LabeledPrediction> predictions) {
  metrics.accuracy_interval =
      compute_grouped_interval(predictions, [](const LabeledPrediction& prediction) {
        return WeightedScore{1, is_correct(prediction) ? 1.0 : 0.0};
      });
  metrics.mean_class_accuracy_interval =
      compute_grouped_interval(predictions, [&](const LabeledPrediction& prediction) {
        WeightedScore score;
        for (const std::size_t label : prediction.true_classes) {
          const double weight = 1 / static_cast<double>(metrics.per_class[label].clip_count);
          score += {weight, has_class(prediction.predicted_classes, label) ? weight : 0};
        }
        return score;
      });
}

}  // namespace

std::vector<CurvePoint> compute_precision_recall_curve(std::vector<RankedItem> items) {
  std::ranges::sort(items, std::greater(), &RankedItem::score);
  const auto relevant_count =
      static_cast<double>(std::ranges::count(items, true, &RankedItem::is_relevant));
  std::vector<CurvePoint> curve;
  double true_positive_count = 0;
  double previous_true_positive_count = 0;
  for (std::size_t rank = 1; rank <= items.size(); ++rank) {
    const RankedItem& item = items[rank - 1];
    true_positive_count += item.is_relevant;
    if (true_positive_count == previous_true_positive_count ||
        (rank < items.size() && items[rank].score == item.score))
      continue;
    curve.push_back({item.score, true_positive_count / relevant_count,
                     true_positive_count / static_cast<double>(rank)});
    previous_true_positive_count = true_positive_count;
  }
  return curve;
}

std::optional<double> compute_average_precision(std::vector<RankedItem> items) {
  const std::vector<CurvePoint> curve = compute_precision_recall_curve(std::move(items));
  if (curve.empty()) return std::nullopt;
  double area = 0;
  double recall = 0;
  for (const CurvePoint& point : curve) {
    area += (point.recall - std::exchange(recall, point.recall)) * point.precision;
  }
  return area;
}

Metrics compute_metrics(std::span<const LabeledPrediction> predictions, std::size_t class_count) {
  assert(!predictions.empty());
  Metrics metrics;
  for (std::size_t label = 0; label < class_count; ++label) {
    metrics.per_class.push_back(compute_class_metrics(predictions, label));
    metrics.confusion.push_back(compute_confusion_row(predictions, label, class_count));
  }
  const auto correct_count = std::ranges::count_if(predictions, is_correct);
  metrics.accuracy = static_cast<double>(correct_count) / static_cast<double>(predictions.size());
  metrics.mean_class_accuracy = compute_macro_average(metrics.per_class, &ClassMetrics::recall);
  metrics.mean_average_precision =
      compute_macro_average(metrics.per_class, &ClassMetrics::average_precision);
  add_confidence_intervals(metrics, predictions);
  return metrics;
}

}  // namespace kinema
