#include "cli/evaluation_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/model_text.h"
#include "cli/table.h"
#include "cli/text.h"

namespace kinema::cli {
namespace {

constexpr std::size_t kMaxClassNameWidth = 28;
constexpr std::size_t kMaxScanClassNameWidth = 18;
constexpr std::size_t kMaxListedConfusions = 20;

std::string format_percent_cell(std::optional<double> fraction) {
  return fraction ? format_percent(*fraction) : "-";
}

std::string format_coefficient(std::optional<double> value) {
  return value ? fmt::format("{:.3f}", *value) : "-";
}

/// If `numbered`, prefixes the 1-based class index, which also disambiguates truncated names.
std::string format_class_name(const Evaluation& evaluation, std::size_t index, bool numbered) {
  const std::string name =
      truncate_middle(escape_text(evaluation.classes[index]), kMaxClassNameWidth);
  const std::size_t digit_count = std::to_string(evaluation.classes.size()).size();
  return numbered ? fmt::format("{:>{}} {}", index + 1, digit_count, name) : name;
}

std::size_t count_unlabelled_clips(const Metrics& metrics) {
  std::size_t clip_count = 0;
  for (const ClassMetrics& class_metrics : metrics.per_class)
    clip_count += class_metrics.unlabelled_count;
  return clip_count;
}

TextTable make_confusion_table(const Evaluation& evaluation, bool numbered) {
  const Metrics& metrics = evaluation.metrics;
  const std::size_t class_count = evaluation.classes.size();
  const bool has_unlabelled = count_unlabelled_clips(metrics) > 0;
  const auto format_count = [](std::size_t clip_count) {
    return clip_count == 0 ? "." : std::to_string(clip_count);
  };

  std::vector<std::string> header{""};
  for (std::size_t index = 0; index < class_count; ++index) {
    header.push_back(numbered ? std::to_string(index + 1) : evaluation.classes[index]);
  }
  if (has_unlabelled) header.emplace_back("(none)");
  TextTable table('l' + std::string(header.size() - 1, 'r'));
  table.add_row(std::move(header));
  for (std::size_t true_class = 0; true_class < class_count; ++true_class) {
    std::vector<std::string> row{format_class_name(evaluation, true_class, numbered)};
    for (const std::size_t clip_count : metrics.confusion[true_class])
      row.push_back(format_count(clip_count));
    if (has_unlabelled) row.push_back(format_count(metrics.per_class[true_class].unlabelled_count));
    table.add_row(std::move(row));
  }
  return table;
}

std::string format_top_confusions(const Evaluation& evaluation) {
  struct ConfusionEntry {
    std::size_t clip_count, true_class, predicted_class;
  };
  std::vector<ConfusionEntry> entries;
  const auto& confusion = evaluation.metrics.confusion;
  for (std::size_t true_class = 0; true_class < confusion.size(); ++true_class) {
    for (std::size_t predicted_class = 0; predicted_class < confusion.size(); ++predicted_class) {
      const std::size_t clip_count = confusion[true_class][predicted_class];
      if (clip_count > 0 && true_class != predicted_class)
        entries.push_back({clip_count, true_class, predicted_class});
    }
  }
  if (entries.empty()) return "No class was taken for another.\n";
  std::ranges::stable_sort(entries, std::greater(), &ConfusionEntry::clip_count);
  entries.resize(std::min(entries.size(), kMaxListedConfusions));

  TextTable table("rll");
  table.add_row({"Clips", "Of class", "Taken for"});
  for (const auto& [clip_count, true_class, predicted_class] : entries) {
    table.add_row({std::to_string(clip_count), format_class_name(evaluation, true_class, true),
                   format_class_name(evaluation, predicted_class, true)});
  }
  return "The commonest mistakes (the whole matrix is too wide; --json has it)\n" +
         table.to_string();
}

std::string format_class_metrics(const Evaluation& evaluation, bool numbered) {
  TextTable table("lrrrr");
  table.add_row({"Class", "Clips", "Recall", "Precision", "Avg. precision"});
  for (std::size_t index = 0; index < evaluation.classes.size(); ++index) {
    const ClassMetrics& metrics = evaluation.metrics.per_class[index];
    table.add_row({format_class_name(evaluation, index, numbered),
                   std::to_string(metrics.clip_count), format_percent_cell(metrics.recall),
                   format_percent_cell(metrics.precision),
                   format_percent_cell(metrics.average_precision)});
  }
  return table.to_string();
}

std::string format_class_details(const Evaluation& evaluation, std::size_t width) {
  for (const bool numbered : {false, true}) {
    const TextTable matrix = make_confusion_table(evaluation, numbered);
    if (matrix.compute_width() > width) continue;
    return fmt::format("{}\nConfusion: true classes down, predicted classes across\n{}",
                       format_class_metrics(evaluation, numbered), matrix.to_string());
  }
  return format_class_metrics(evaluation, true) + '\n' + format_top_confusions(evaluation);
}

std::string format_split_metrics(const Evaluation& evaluation) {
  if (!evaluation.split_averages) return "";
  TextTable table("lrrrrr");
  table.add_row({"Split", "Trained", "Tested", "Accuracy", "Mean class", "Mean avg. precision"});
  for (const FoldSummary& fold : evaluation.folds) {
    table.add_row({fold.name, std::to_string(fold.training_clip_count),
                   std::to_string(fold.test_clip_count), format_percent(fold.accuracy),
                   format_percent(fold.mean_class_accuracy),
                   format_percent(fold.mean_average_precision)});
  }
  const auto add_metrics_row = [&, &statistics = *evaluation.split_averages](
                                   const char* name, double MeanAndDeviation::*statistic) {
    table.add_row({name, "", "", format_percent(statistics.accuracy.*statistic),
                   format_percent(statistics.mean_class_accuracy.*statistic),
                   format_percent(statistics.mean_average_precision.*statistic)});
  };
  add_metrics_row("Mean", &MeanAndDeviation::mean);
  add_metrics_row("Deviation", &MeanAndDeviation::deviation);
  return table.to_string() + '\n';
}

std::string format_confidence_interval(const ConfidenceInterval& interval) {
  return fmt::format("(95% interval: {} to {})", format_percent(interval.low),
                     format_percent(interval.high));
}

std::string format_overall_metrics(const Evaluation& evaluation) {
  const Metrics& metrics = evaluation.metrics;
  TextTable table("lrl");
  table.add_row({evaluation.split_averages ? "Clips tested, over all splits" : "Clips tested",
                 std::to_string(evaluation.clips.size()), ""});
  if (const std::size_t clip_count = count_unlabelled_clips(metrics); clip_count > 0) {
    table.add_row({"With no motion, so wrong", std::to_string(clip_count), ""});
  }
  table.add_row({"Accuracy", format_percent(metrics.accuracy),
                 format_confidence_interval(metrics.accuracy_interval)});
  table.add_row({"Mean class accuracy", format_percent(metrics.mean_class_accuracy),
                 format_confidence_interval(metrics.mean_class_accuracy_interval)});
  table.add_row({"Mean average precision", format_percent(metrics.mean_average_precision), ""});
  if (!evaluation.partial) return table.to_string();
  return table.to_string() +
         "These figures are of a partial copy: do not compare them with published ones.\n";
}

std::string format_scan_headline(const ScanMetrics& scan) {
  TextTable table("lr");
  table.add_row({"Cohen's kappa", format_coefficient(scan.kappa)});
  table.add_row({"Edit score", format_percent_cell(scan.edit_score)});
  for (const std::size_t index : kEventOverlapOrder) {
    table.add_row({fmt::format("Event F1 at an overlap of {}", kEventOverlaps[index]),
                   format_percent_cell(scan.events[index].f1)});
  }
  return fmt::format("Scanning {} ({:.0f} s annotated): {} of frames right\n{}",
                     format_count(scan.video_count, "video", "videos"), scan.seconds,
                     format_percent_cell(scan.frame_accuracy), table.to_string());
}

std::string format_scan_class_metrics(const ScanMetrics& scan) {
  const std::size_t strictest_index = kEventOverlapOrder.back();
  TextTable table("lrrrrrrr");
  table.add_row({"Class", "Events", "Frame F1", "Kappa", "Precision", "Recall", "F1", "AP"});
  for (const ScanClassMetrics& metrics : scan.per_class) {
    const EventMetrics& events = metrics.events[strictest_index];
    table.add_row({truncate_middle(escape_text(metrics.label), kMaxScanClassNameWidth),
                   std::to_string(metrics.annotated_event_count),
                   format_percent_cell(metrics.frame_f1), format_coefficient(metrics.kappa),
                   format_percent_cell(events.precision), format_percent_cell(events.recall),
                   format_percent_cell(events.f1), format_percent_cell(events.average_precision)});
  }
  return fmt::format("{}The last four columns are of events, at an overlap of {}.\n",
                     table.to_string(), kEventOverlaps[strictest_index]);
}

}  // namespace

std::string format_results(const Evaluation& evaluation, std::size_t width) {
  std::string clip_results = format_class_details(evaluation, width) + '\n' +
                             format_split_metrics(evaluation) + format_overall_metrics(evaluation);
  if (!evaluation.scan) return clip_results;
  return fmt::format(
      "{}\n{}\nClassifying the annotated intervals, with their start and end given (easier)\n{}",
      format_scan_headline(*evaluation.scan), format_scan_class_metrics(*evaluation.scan),
      clip_results);
}

std::string format_evaluation(const Evaluation& evaluation, std::size_t width) {
  TextTable summary_table("ll");
  summary_table.add_row({"Data", evaluation.data_description});
  summary_table.add_row({"Groups", evaluation.grouping_description});
  summary_table.add_row({"Protocol", evaluation.protocol_description});
  return fmt::format("{}{}\n{}", summary_table.to_string(),
                     format_skipped_clips(evaluation.skipped), format_results(evaluation, width));
}

}  // namespace kinema::cli
