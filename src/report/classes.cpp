#include "report/classes.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "kinema/text.h"
#include "report/chart.h"
#include "report/components.h"

namespace kinema::report {
namespace {

/// Above this class count, the lowest-scoring classes are shown and the others are collapsed.
constexpr std::size_t kMaxExpandedClasses = 20;
constexpr int kCurveColumns = 150;
constexpr std::size_t kCurveNameColumns = 36;

/// `make_element` builds the element for a subset of `class_indices`.
template <class MakeElement>
Element make_ranked_class_list(std::vector<std::size_t> class_indices, const Metrics& metrics,
                               std::optional<double> ClassMetrics::*metric,
                               MakeElement make_element) {
  if (class_indices.size() <= kMaxExpandedClasses) return make_element(class_indices);
  std::ranges::stable_sort(class_indices, {}, [&](std::size_t class_index) {
    return (metrics.per_class[class_index].*metric).value_or(2);
  });
  const std::span<const std::size_t> collapsed_indices =
      std::span(class_indices).subspan(kMaxExpandedClasses);
  return Element()
      .add(make_element(std::span(class_indices).first(kMaxExpandedClasses)))
      .add(make_collapsible(format_count(collapsed_indices.size(), "more class", "more classes"),
                            make_element(collapsed_indices)));
}

std::string describe_class_order(std::size_t class_count) {
  return class_count > kMaxExpandedClasses ? " The weakest come first." : "";
}

Element make_pr_curve_figure(const Evaluation& evaluation, std::size_t class_index) {
  std::vector<ChartPoint> points;
  double recall = 0;
  for (const CurvePoint& point : compute_precision_recall_curve(evaluation, class_index)) {
    points.push_back({recall, point.precision});
    points.push_back({point.recall, point.precision});
    recall = point.recall;
  }
  const ClassMetrics& metrics = evaluation.metrics.per_class[class_index];
  // At the lowest threshold, every clip is predicted positive.
  points.push_back({1, 1.0 * metrics.clip_count / evaluation.clips.size()});
  Chart chart(Axis::make_unit_interval(), Axis::make_unit_interval(), kCurveColumns);
  chart.add_area(points);
  chart.add_line(points);
  if (metrics.recall && metrics.precision) chart.add_dots({{*metrics.recall, *metrics.precision}});

  const std::string& name = evaluation.classes[class_index];
  return Element("figure")
      .add(Element("figcaption")
               .add(make_bidi_isolate(truncate_middle(escape_text(name), kCurveNameColumns))
                        .set_attribute("title", name))
               .add(Element("small").add("AP " +
                                         format_optional_percent(metrics.average_precision))))
      .add(Element("div", "frame").add(chart.to_element("Precision against recall for " + name)));
}

}  // namespace

Element make_class_metrics_section(const Evaluation& evaluation) {
  const auto make_table = [&](std::span<const std::size_t> class_indices) {
    HtmlTable table({{"Class", HtmlTable::Align::kLeft},
                     {"Clips"},
                     {"Recall"},
                     {"Precision"},
                     {"Average precision"}});
    for (const std::size_t class_index : class_indices) {
      const ClassMetrics& metrics = evaluation.metrics.per_class[class_index];
      table.add_name(evaluation.classes[class_index])
          .add_count(metrics.clip_count)
          .add_fraction(metrics.recall)
          .add_fraction(metrics.precision)
          .add_fraction(metrics.average_precision);
    }
    return table.to_element();
  };
  std::vector<std::size_t> class_indices(evaluation.classes.size());
  for (std::size_t class_index = 0; class_index < class_indices.size(); ++class_index)
    class_indices[class_index] = class_index;
  return make_section("Each class",
                      "Recall is the share of a class's clips that got its label. Precision is the "
                      "share of the clips with its label that belong to it." +
                          describe_class_order(class_indices.size()))
      .add(make_ranked_class_list(class_indices, evaluation.metrics, &ClassMetrics::recall,
                                  make_table));
}

Element make_pr_curves_section(const Evaluation& evaluation) {
  const auto make_curves = [&](std::span<const std::size_t> class_indices) {
    Element curves("div", "curves");
    for (const std::size_t class_index : class_indices)
      curves.add(make_pr_curve_figure(evaluation, class_index));
    return curves;
  };
  std::vector<std::size_t> tested_indices;
  for (std::size_t class_index = 0; class_index < evaluation.classes.size(); ++class_index) {
    if (evaluation.metrics.per_class[class_index].clip_count > 0)
      tested_indices.push_back(class_index);
  }
  return make_section(
             "Precision and recall",
             "Precision (up) against recall (across), as the threshold on a class's score "
             "falls. The area is its average precision, AP. The dot is for the labels as they "
             "were given." +
                 describe_class_order(tested_indices.size()))
      .add(make_ranked_class_list(tested_indices, evaluation.metrics,
                                  &ClassMetrics::average_precision, make_curves));
}

}  // namespace kinema::report
