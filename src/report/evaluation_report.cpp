#include "report/evaluation_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/evaluation_summary.h"
#include "kinema/text.h"
#include "report/classes.h"
#include "report/components.h"
#include "report/confusion.h"
#include "report/misclassifications.h"
#include "report/page.h"
#include "report/privacy.h"

namespace kinema {
namespace report {
namespace {

constexpr std::size_t kMaxExpandedFolds = 12;

bool has_multi_label_clips(const Evaluation& evaluation) {
  return std::ranges::any_of(
      evaluation.clips, [](const TestedClip& tested) { return tested.clip.labels.size() > 1; });
}

std::string format_confidence_interval(std::string_view name, ConfidenceInterval interval) {
  return fmt::format("{} {:.1f}–{}", name, 100 * interval.low, format_percent(interval.high));
}

Element make_leakage_warning(const Evaluation& evaluation) {
  if (evaluation.protocol == get_protocol_name(Protocol::kSplit) || evaluation.folds.size() < 2 ||
      std::ranges::any_of(evaluation.clips,
                          [](const TestedClip& tested) { return !tested.clip.group.empty(); })) {
    return {};
  }
  return make_warning(
      "No groups are known.",
      "If several clips show one person or come from one recording, these figures are "
      "higher than new ones would get.");
}

Element make_scan_headline(const ScanMetrics& scan) {
  const std::size_t strictest_index = kEventOverlapOrder.back();
  return Element("div", "headline")
      .add(make_headline_metric(format_optional_percent(scan.frame_accuracy), "of frames right",
                                fmt::format("scanning {} of {}", format_duration(scan.seconds),
                                            format_count(scan.video_count, "video", "videos"))))
      .add(
          make_headline_metric(format_optional_percent(scan.events[strictest_index].f1), "event F1",
                               fmt::format("at an overlap of {}", kEventOverlaps[strictest_index])))
      .add(make_headline_metric(format_coefficient(scan.kappa), "Cohen's kappa", "0 is chance"))
      .add(make_headline_metric(format_optional_percent(scan.edit_score), "edit score",
                                "of the order of events"));
}

Element make_scan_metrics_section(const ScanMetrics& scan) {
  std::vector<HtmlTable::Heading> headings{
      {"Behaviour", HtmlTable::Align::kLeft}, {"Events"}, {"Frame F1"}, {"Kappa"}};
  for (const std::size_t index : kEventOverlapOrder)
    headings.push_back({fmt::format("F1 at {}", kEventOverlaps[index])});
  for (const char* metric_name : {"Precision", "Recall", "AP"})
    headings.push_back(
        {fmt::format("{} at {}", metric_name, kEventOverlaps[kEventOverlapOrder.back()])});
  HtmlTable table(headings);
  const auto add_row = [&](const ScanClassMetrics& class_metrics) {
    table.add_name(class_metrics.label)
        .add_count(class_metrics.annotated_event_count)
        .add_fraction(class_metrics.frame_f1)
        .add_text(format_coefficient(class_metrics.kappa));
    for (const std::size_t index : kEventOverlapOrder)
      table.add_text(format_optional_percent(class_metrics.events[index].f1));
    const EventMetrics& strictest = class_metrics.events[kEventOverlapOrder.back()];
    for (const auto& value : {strictest.precision, strictest.recall, strictest.average_precision})
      table.add_text(format_optional_percent(value));
  };
  ScanClassMetrics overall{"(all)", 0, 0, scan.mean_frame_f1, scan.events, scan.kappa};
  for (const ScanClassMetrics& class_metrics : scan.per_class) {
    add_row(class_metrics);
    overall.annotated_event_count += class_metrics.annotated_event_count;
  }
  add_row(overall);
  return make_section("Scanning whole videos",
                      "An event is right if its intersection over union with a true one reaches "
                      "the fraction in the heading.")
      .add(table.to_element());
}

/// The scan's metrics, and then those of the clips, which a scan does not reach.
Element make_recording_sections(const Evaluation& evaluation, const ScanMetrics& scan) {
  return Element()
      .add(make_scan_metrics_section(scan))
      .add(make_section("Classifying the annotated intervals",
                        "The rest of this page is about an easier task than scanning: each "
                        "annotation is classified as a clip, with its start and end given.")
               .add(Element("div", "secondary").add(make_evaluation_headline(evaluation))));
}

std::string format_split_averages(const std::optional<SplitAverages>& averages) {
  if (!averages) return "";
  const auto format_mean_and_deviation = [](MeanAndDeviation spread) {
    return fmt::format("{} ± {:.1f}", format_percent(spread.mean), 100 * spread.deviation);
  };
  return fmt::format(
      "Mean class accuracy {}, accuracy {}, mean average precision {} (mean and standard "
      "deviation).",
      format_mean_and_deviation(averages->mean_class_accuracy),
      format_mean_and_deviation(averages->accuracy),
      format_mean_and_deviation(averages->mean_average_precision));
}

Element make_folds_section(const std::vector<FoldSummary>& folds) {
  if (folds.size() < 2) return {};
  HtmlTable table(
      {{"Fold", HtmlTable::Align::kLeft}, {"Training clips"}, {"Test clips"}, {"Accuracy"}});
  for (const FoldSummary& fold : folds) {
    table.add_name(redact_name(fold.name))
        .add_count(fold.training_clip_count)
        .add_count(fold.test_clip_count)
        .add_fraction(fold.accuracy);
  }
  return make_section("Each fold",
                      "Every fold has a model of its own, trained without its test clips.")
      .add(folds.size() <= kMaxExpandedFolds
               ? table.to_element()
               : make_collapsible(fmt::format("All {} folds", folds.size()), table.to_element()));
}

}  // namespace

Element make_evaluation_headline(const Evaluation& evaluation, std::string_view qualifier) {
  const Metrics& metrics = evaluation.metrics;
  const auto qualify_name = [&](const char* metric_name) {
    return std::string(metric_name).append(qualifier);
  };
  const bool is_multi_label = has_multi_label_clips(evaluation);
  const Element class_accuracy_element = make_headline_metric(
      format_percent(metrics.mean_class_accuracy), qualify_name("mean class accuracy"),
      format_confidence_interval(is_multi_label ? "95% interval" : "95% confidence interval",
                                 metrics.mean_class_accuracy_interval));
  const Element average_precision_element = make_headline_metric(
      format_percent(metrics.mean_average_precision), qualify_name("mean average precision"),
      is_multi_label ? "since clips have several labels" : "of the scores' ranking");
  const auto tested_class_count = std::ranges::count_if(
      metrics.per_class,
      [](const ClassMetrics& class_metrics) { return class_metrics.clip_count > 0; });
  return Element("div", "headline")
      .add(is_multi_label ? average_precision_element : class_accuracy_element)
      .add(make_headline_metric(
          format_percent(metrics.accuracy), qualify_name("accuracy"),
          format_confidence_interval("95% interval", metrics.accuracy_interval)))
      .add(is_multi_label ? class_accuracy_element : average_precision_element)
      .add(make_headline_metric(std::to_string(evaluation.clips.size()),
                                evaluation.split_averages ? "tests of clips" : "held-out clips",
                                "of " + format_count(tested_class_count, "class", "classes")));
}

Element make_partial_dataset_warning(bool is_partial) {
  if (!is_partial) return {};
  return make_warning("Partial data set.",
                      "These figures cannot be compared with those published for the whole set.");
}

Element make_evaluation_details(const Evaluation& evaluation, const ReportOptions& options) {
  return Element()
      .add(make_confusion_section(evaluation.metrics, evaluation.classes,
                                  has_multi_label_clips(evaluation)))
      .add(make_misclassification_sections(evaluation, options))
      .add(make_class_metrics_section(evaluation))
      .add(make_pr_curves_section(evaluation));
}

}  // namespace report

void write_report(const std::filesystem::path& file, const Evaluation& evaluation,
                  const Recipe& recipe, const ReportOptions& options) {
  using namespace report;
  Element content;
  const std::optional<ScanMetrics>& scan = evaluation.scan;
  content.add(scan ? make_scan_headline(*scan) : make_evaluation_headline(evaluation))
      .add(make_partial_dataset_warning(evaluation.partial))
      .add(make_leakage_warning(evaluation))
      .add(DefinitionList()
               .add("Data", redact_text(evaluation.data_description))
               .add("Groups", evaluation.grouping_description)
               .add("Protocol", redact_text(evaluation.protocol_description))
               .add("By split", format_split_averages(evaluation.split_averages))
               .element())
      .add(scan ? make_recording_sections(evaluation, *scan) : Element())
      .add(make_evaluation_details(evaluation, options))
      .add(make_folds_section(evaluation.folds));
  const bool has_protocol = std::ranges::count(kProtocolNames, evaluation.protocol) > 0;
  const Recipe effective_recipe =
      has_protocol ? apply_protocol_overrides(parse_protocol(evaluation.protocol), recipe) : recipe;
  write_page(file,
             {"Evaluation", make_page_title(options, "Labelled clips"), content, evaluation.skipped,
              effective_recipe.name(), effective_recipe.to_toml()},
             options);
}

}  // namespace kinema
