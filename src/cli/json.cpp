#include "cli/json.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/dataset_text.h"
#include "cli/error_text.h"
#include "kinema/live.h"

namespace kinema::cli {
namespace {

using Json = nlohmann::ordered_json;

/// The output is ASCII, so it is safe to print on a terminal. Invalid UTF-8 bytes become U+FFFD.
std::string serialize_json_line(const Json& object) {
  return object.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
}

template <class Value>
Json optional_to_json(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

void add_prediction(Json& object, const Prediction& prediction,
                    const std::vector<std::string>& classes) {
  object["label"] = optional_to_json(prediction.label);
  object["labels"] = prediction.labels;
  Json& scores = object["scores"] = Json::object();
  for (std::size_t index = 0; index < prediction.scores.size(); ++index) {
    scores[classes[index]] = prediction.scores[index];
  }
}

Json skipped_clips_to_json(const std::vector<SkippedClip>& skipped) {
  Json list = Json::array();
  for (const SkippedClip& clip : skipped) {
    list.push_back({{"path", clip.path}, {"reason", clip.reason}});
  }
  return list;
}

Json published_set_to_json(const Dataset& data) {
  if (!data.published) return {};
  Json splits = Json::array();
  for (const auto& [split_number, split_assignment] : data.published->splits)
    splits.push_back(split_number);
  return {{"protocol", get_protocol_name(data.published->protocol)},
          {"videos", data.published->found_video_count},
          {"of", data.published->published_video_count},
          {"splits", splits}};
}

Json confidence_interval_to_json(const ConfidenceInterval& interval) {
  return {interval.low, interval.high};
}

Json split_statistics_to_json(const Evaluation& evaluation) {
  if (!evaluation.split_averages) return {};
  const auto statistics_to_json = [](const MeanAndDeviation& statistics) {
    return Json{{"mean", statistics.mean}, {"deviation", statistics.deviation}};
  };
  return {
      {"accuracy", statistics_to_json(evaluation.split_averages->accuracy)},
      {"mean_class_accuracy", statistics_to_json(evaluation.split_averages->mean_class_accuracy)},
      {"map", statistics_to_json(evaluation.split_averages->mean_average_precision)}};
}

Json curve_to_json(const std::vector<CurvePoint>& curve) {
  Json list = Json::array();
  for (const auto& [threshold, recall, precision] : curve) {
    list.push_back({{"threshold", threshold}, {"recall", recall}, {"precision", precision}});
  }
  return list;
}

Json class_metrics_to_json(const Evaluation& evaluation) {
  Json object = Json::object();
  for (std::size_t index = 0; index < evaluation.classes.size(); ++index) {
    const ClassMetrics& metrics = evaluation.metrics.per_class[index];
    object[evaluation.classes[index]] = {
        {"clips", metrics.clip_count},
        {"unlabelled", metrics.unlabelled_count},
        {"recall", optional_to_json(metrics.recall)},
        {"precision", optional_to_json(metrics.precision)},
        {"average_precision", optional_to_json(metrics.average_precision)},
        {"curve", curve_to_json(compute_precision_recall_curve(evaluation, index))}};
  }
  return object;
}

Json folds_to_json(const Evaluation& evaluation) {
  Json list = Json::array();
  for (const FoldSummary& fold : evaluation.folds) {
    list.push_back({{"name", fold.name},
                    {"training_clips", fold.training_clip_count},
                    {"test_clips", fold.test_clip_count},
                    {"accuracy", fold.accuracy},
                    {"mean_class_accuracy", fold.mean_class_accuracy},
                    {"map", fold.mean_average_precision},
                    {"mirrored", fold.mirrored}});
  }
  return list;
}

Json predictions_to_json(const Evaluation& evaluation) {
  Json list = Json::array();
  for (const auto& [clip, prediction, fold] : evaluation.clips) {
    Json object = {{"path", clip.path.string()}};
    if (clip.interval) {
      object["start"] = clip.interval->start;
      object["end"] = clip.interval->end;  // An open end is infinite, and is written as null.
    }
    object["group"] = clip.group.empty() ? Json() : Json(clip.group);
    object["fold"] = fold;
    object["truth"] = clip.labels;
    add_prediction(object, prediction, evaluation.classes);
    list.push_back(std::move(object));
  }
  return list;
}

/// The clips that have an interval. An open end is null.
Json clip_intervals_to_json(const std::vector<Clip>& clips) {
  Json list = Json::array();
  for (const Clip& clip : clips) {
    if (!clip.interval) continue;
    list.push_back(
        {{"path", clip.name}, {"start", clip.interval->start}, {"end", clip.interval->end}});
    if (!clip.labels.empty()) list.back()["labels"] = clip.labels;
  }
  return list;
}

Json event_metrics_to_json(const std::array<EventMetrics, kEventOverlaps.size()>& events) {
  Json object = Json::object();
  for (std::size_t overlap_index = 0; overlap_index < events.size(); ++overlap_index) {
    object[fmt::format("{}", kEventOverlaps[overlap_index])] = {
        {"precision", optional_to_json(events[overlap_index].precision)},
        {"recall", optional_to_json(events[overlap_index].recall)},
        {"f1", optional_to_json(events[overlap_index].f1)},
        {"average_precision", optional_to_json(events[overlap_index].average_precision)}};
  }
  return object;
}

Json scan_metrics_to_json(const ScanMetrics& scan) {
  Json per_class = Json::object();
  for (const ScanClassMetrics& class_metrics : scan.per_class) {
    per_class[class_metrics.label] = {{"seconds", class_metrics.seconds},
                                      {"annotated", class_metrics.annotated_event_count},
                                      {"frame_f1", optional_to_json(class_metrics.frame_f1)},
                                      {"kappa", optional_to_json(class_metrics.kappa)},
                                      {"events", event_metrics_to_json(class_metrics.events)}};
  }
  return {{"videos", scan.video_count},
          {"seconds", scan.seconds},
          {"frame_accuracy", optional_to_json(scan.frame_accuracy)},
          {"mean_frame_f1", optional_to_json(scan.mean_frame_f1)},
          {"kappa", optional_to_json(scan.kappa)},
          {"edit_score", optional_to_json(scan.edit_score)},
          {"events", event_metrics_to_json(scan.events)},
          {"per_class", per_class}};
}

Json cell_to_json(const ResultTable::Cell& cell, ResultTable::Unit unit) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  const double* value = std::get_if<double>(&cell);
  if (value == nullptr) return {};
  return unit == ResultTable::Unit::kCount ? Json(std::llround(*value)) : Json(*value);
}

Json table_rows_to_json(const ResultTable& table) {
  Json list = Json::array();
  for (const auto& row : table.rows) {
    Json& object = list.emplace_back(Json::object());
    for (std::size_t column = 0; column < row.size(); ++column) {
      object[table.columns[column].key] = cell_to_json(row[column], table.columns[column].unit);
    }
  }
  return list;
}

Json plot_to_json(const Plot& plot) {
  Json lines = Json::array();
  for (const auto& [name, x, y] : plot.lines) lines.push_back({{"name", name}, {"x", x}, {"y", y}});
  return {{"title", plot.title},
          {"x_label", plot.x_label},
          {"y_label", plot.y_label},
          {"lines", lines}};
}

}  // namespace

std::string format_json_line(const PredictionResult& outcome,
                             const std::vector<std::string>& classes) {
  Json object = {{"path", redact_urls(outcome.path.string())}};
  if (outcome.prediction) {
    add_prediction(object, *outcome.prediction, classes);
  } else {
    object["error"] = redact_urls(format_command_error(*outcome.error));
  }
  return serialize_json_line(object);
}

std::string format_json_line(const Evaluation& evaluation) {
  const Metrics& metrics = evaluation.metrics;
  return serialize_json_line(
      {{"accuracy", metrics.accuracy},
       {"mean_class_accuracy", metrics.mean_class_accuracy},
       {"map", metrics.mean_average_precision},
       {"classes", evaluation.classes},
       {"confusion", metrics.confusion},
       {"protocol", evaluation.protocol},
       {"clips", evaluation.clips.size()},
       {"accuracy_interval", confidence_interval_to_json(metrics.accuracy_interval)},
       {"mean_class_accuracy_interval",
        confidence_interval_to_json(metrics.mean_class_accuracy_interval)},
       {"over_splits", split_statistics_to_json(evaluation)},
       {"partial", evaluation.partial},
       {"data", evaluation.data_description},
       {"grouping", evaluation.grouping_description},
       {"protocol_description", evaluation.protocol_description},
       {"per_class", class_metrics_to_json(evaluation)},
       {"scan", evaluation.scan ? scan_metrics_to_json(*evaluation.scan) : Json()},
       {"folds", folds_to_json(evaluation)},
       {"skipped", skipped_clips_to_json(evaluation.skipped)},
       {"predictions", predictions_to_json(evaluation)}});
}

std::string format_json_line(const std::filesystem::path& path, const VideoInfo& video) {
  return serialize_json_line({{"kind", "video"},
                              {"path", path.string()},
                              {"width", video.width},
                              {"height", video.height},
                              {"frames", video.frame_count},
                              {"duration", video.duration},
                              {"rate", video.frame_rate},
                              {"codec", video.codec}});
}

std::string format_json_line(const std::filesystem::path& path, const Dataset& data) {
  const DatasetCounts counts(data);
  Json clips_per_class = Json::object();
  for (const auto& [name, class_counts] : counts.classes)
    clips_per_class[name] = class_counts.clip_count;
  return serialize_json_line({{"kind", "data"},
                              {"path", path.string()},
                              {"data", data.description},
                              {"partial", data.is_partial()},
                              {"published", published_set_to_json(data)},
                              {"clips", data.clips.size()},
                              {"classes", data.classes},
                              {"clips_per_class", clips_per_class},
                              {"grouping", data.grouping.description},
                              {"groups", counts.clips_per_group},
                              {"splits", counts.clips_per_split},
                              {"coded", clip_intervals_to_json(data.recordings)},
                              {"intervals", clip_intervals_to_json(data.clips)}});
}

std::string format_json_line(const std::filesystem::path& path, const Model& model,
                             const Dataset* training_data) {
  const TrainingSummary& training = model.training_summary();
  Json clips_per_class = Json::object();
  for (std::size_t index = 0; index < model.classes().size(); ++index) {
    clips_per_class[model.classes()[index]] = training.clips_per_class[index];
  }
  Json object = {{"kind", "model"},
                 {"path", path.string()},
                 {"recipe", model.recipe().name()},
                 {"seed", training.seed},
                 {"clips", training.clip_count},
                 {"classes", model.classes()},
                 {"clips_per_class", clips_per_class},
                 {"validation_accuracy", optional_to_json(training.validation_accuracy)},
                 {"mirrored", training.mirrored},
                 {"still_class", optional_to_json(training.static_class)},
                 {"skipped", skipped_clips_to_json(training.skipped)},
                 {"toml", model.recipe().to_toml()}};
  if (training_data != nullptr) {
    object["data"] = training_data->description;
    object["partial"] = training_data->is_partial();
  }
  return serialize_json_line(object);
}

std::string format_json_line(const Analysis& analysis) {
  const std::optional<Agreement>& agreement = analysis.agreement;
  return serialize_json_line(
      {{"kappa", agreement ? optional_to_json(agreement->kappa) : Json()},
       {"frame_accuracy", agreement ? optional_to_json(agreement->frame_accuracy) : Json()},
       {"seconds", agreement ? Json(agreement->seconds) : Json()},
       {"agreement", agreement ? table_rows_to_json(agreement->by_label) : Json()},
       {"comparison", agreement ? table_rows_to_json(agreement->by_recording) : Json()},
       {"totals", table_rows_to_json(analysis.totals)},
       {"summary", table_rows_to_json(analysis.summary)},
       {"transitions", table_rows_to_json(analysis.transitions)},
       {"bins", analysis.bins ? table_rows_to_json(*analysis.bins) : Json()}});
}

std::string format_json_line(const Findings& findings) {
  Json object = {{"study", findings.study}};
  for (const auto& [measure, values] : findings.headline) object[measure] = values;
  object["method"] = findings.method;
  object["skipped"] = skipped_clips_to_json(findings.skipped);
  object["tables"] = Json::object();
  for (const ResultTable& table : findings.tables)
    object["tables"][table.key] = table_rows_to_json(table);
  object["plots"] = Json::array();
  for (const Plot& plot : findings.plots) object["plots"].push_back(plot_to_json(plot));
  object["toml"] = findings.recipe;
  return serialize_json_line(object);
}

std::string format_json_line(const BuiltInRecipe& recipe) {
  return serialize_json_line({{"name", recipe.name}, {"summary", recipe.summary}});
}

std::string format_json_line(const Recipe& recipe) {
  return serialize_json_line({{"name", recipe.name()}, {"toml", recipe.to_toml()}});
}

std::string format_json_line(const std::filesystem::path& video,
                             const std::filesystem::path& output, const RenderResult& rendering) {
  return serialize_json_line({{"path", video.string()},
                              {"output", output.string()},
                              {"shown", rendering.list_overlay_names()},
                              {"width", rendering.width},
                              {"height", rendering.height},
                              {"frames", rendering.frame_count},
                              {"rate", rendering.rate}});
}

std::string format_extraction_json_line(const std::filesystem::path& video,
                                        const std::filesystem::path& output, const char* count_key,
                                        std::size_t count) {
  return serialize_json_line(
      {{"path", video.string()}, {"output", output.string()}, {count_key, count}});
}

}  // namespace kinema::cli
