#include "cli/model_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/table.h"
#include "cli/text.h"

namespace kinema::cli {

std::string format_model(const Model& model, const Dataset* training_data) {
  const TrainingSummary& training = model.training_summary();
  TextTable summary_table("ll");
  if (training_data != nullptr) summary_table.add_row({"Data", training_data->description});
  summary_table.add_row(
      {"Recipe", fmt::format("{}, seed {}", model.recipe().name(), training.seed)});
  summary_table.add_row(
      {"Trained on", fmt::format("{} of {}{}", format_count(training.clip_count, "clip", "clips"),
                                 format_count(model.classes().size(), "class", "classes"),
                                 training.mirrored ? ", and their mirror images" : "")});
  const VideoOptions& video = model.video_options();
  if (const std::optional<Roi> roi = video.roi) {
    summary_table.add_row(
        {"Region", fmt::format("{},{},{},{}", roi->left, roi->top, roi->width, roi->height)});
  }
  if (video.default_fps != VideoOptions().default_fps)
    summary_table.add_row({"Image rate", fmt::format("{:g} frames per second", video.default_fps)});
  if (training.validation_accuracy) {
    summary_table.add_row(
        {"Validation", format_percent(*training.validation_accuracy) +
                           " while tuning; 'kinema evaluate' gives a fair figure"});
  }
  if (training.static_class) summary_table.add_row({"Stillness is", *training.static_class});

  TextTable class_table("lr");
  class_table.add_row({"Class", "Clips"});
  for (std::size_t index = 0; index < model.classes().size(); ++index) {
    class_table.add_row({model.classes()[index], std::to_string(training.clips_per_class[index])});
  }
  return summary_table.to_string() + '\n' + class_table.to_string() +
         format_skipped_clips(training.skipped);
}

std::string format_prediction(const Prediction& prediction,
                              const std::vector<std::string>& classes) {
  if (!prediction.label) return "(no motion to judge)";
  const auto format_label_score = [&](const std::string& label) {
    const float score = prediction.scores[std::ranges::find(classes, label) - classes.begin()];
    return fmt::format("{}  {:.2f}", escape_text(label), score);
  };
  std::string text = format_label_score(*prediction.label);
  for (const std::string& label : prediction.labels) {
    if (label != *prediction.label) text += ", " + format_label_score(label);
  }
  return text;
}

std::string format_skipped_clips(const std::vector<SkippedClip>& skipped) {
  if (skipped.empty()) return "";
  std::string text = fmt::format("\nLeft out {}:\n", format_count(skipped.size(), "clip", "clips"));
  for (const SkippedClip& clip : skipped) {
    const bool reason_has_path = clip.reason.find(clip.path) != std::string::npos;
    text += fmt::format(
        "  {}\n", escape_text(reason_has_path ? clip.reason : clip.path + ": " + clip.reason));
  }
  return text;
}

}  // namespace kinema::cli
