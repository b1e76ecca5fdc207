#include <fmt/format.h>

#include <algorithm>

#include "api/evaluation_summary.h"
#include "kinema/text.h"
#include "report/components.h"
#include "report/evaluation_report.h"
#include "report/page.h"
#include "report/privacy.h"

namespace kinema {
namespace report {
namespace {

/// Evaluates the cross-validation predictions from training, with all folds pooled.
Evaluation make_tuning_evaluation(const Model& model) {
  Dataset held_out;
  Fold fold;
  FoldResult outcome;
  for (const auto& [clip, prediction] : model.training_summary().held_out_clips) {
    fold.test.push_back(held_out.clips.size());
    held_out.clips.push_back(clip);
    outcome.predictions.push_back(prediction);
  }
  FoldPlan plan;
  plan.folds = {fold};
  return summarise_folds(held_out, plan, model.classes(), {&outcome, 1}, {});
}

Element make_training_summary(const Model& model, const Dataset& data) {
  const TrainingSummary& training = model.training_summary();
  return DefinitionList()
      .add("Data", redact_text(data.description))
      .add("Groups", data.grouping.description)
      .add("Learned",
           fmt::format("From {}{}, with seed {}.",
                       format_count(training.clip_count, "clip", "clips"),
                       training.mirrored ? " and their mirror images" : "", training.seed))
      .add("Stillness", training.static_class.value_or(""))
      .element();
}

Element make_class_counts_section(const Model& model) {
  const std::vector<std::size_t>& clip_counts = model.training_summary().clips_per_class;
  const double max_clip_count = std::ranges::max(clip_counts);
  HtmlTable table({{"Class", HtmlTable::Align::kLeft}, {"Clips"}});
  for (std::size_t class_index = 0; class_index < clip_counts.size(); ++class_index) {
    table.add_name(model.classes()[class_index])
        .add_cell(make_bar(clip_counts[class_index] / max_clip_count,
                           std::to_string(clip_counts[class_index])));
  }
  return make_section("What it learned from").add(table.to_element());
}

Element make_untuned_content(const Model& model, const Element& summary) {
  return Element()
      .add(Element("div", "headline")
               .add(make_headline_metric(std::to_string(model.classes().size()), "classes learned"))
               .add(make_headline_metric(std::to_string(model.training_summary().clip_count),
                                         "clips")))
      .add(make_warning(
          "No accuracy is shown.",
          "Training kept no predictions of held-out clips, and those that a model learned "
          "from would flatter it. 'kinema evaluate' gives a fair figure."))
      .add(summary)
      .add(make_class_counts_section(model));
}

Element make_tuned_content(const Model& model, const Element& summary,
                           const ReportOptions& options) {
  const Evaluation tuning = make_tuning_evaluation(model);
  return Element()
      .add(make_evaluation_headline(tuning, " in tuning"))
      .add(make_warning(
          "These are tuning figures, not a test.",
          "The classifier that judged a clip had not learned from it, but the codebooks "
          "had, and the settings were chosen to make these figures high. "
          "'kinema evaluate' gives fair ones."))
      .add(summary)
      .add(Element("div", "tuning").add(make_evaluation_details(tuning, options)))
      .add(tuning.clips.size() == model.training_summary().clip_count
               ? Element()
               : make_class_counts_section(model));
}

}  // namespace
}  // namespace report

void write_report(const std::filesystem::path& file, const Model& model, const Dataset& data,
                  const ReportOptions& options) {
  using namespace report;
  const TrainingSummary& training = model.training_summary();
  const Element summary = Element()
                              .add(make_partial_dataset_warning(data.is_partial()))
                              .add(make_training_summary(model, data));
  write_page(file,
             {"Training", make_page_title(options, "A new model"),
              training.held_out_clips.empty() ? make_untuned_content(model, summary)
                                              : make_tuned_content(model, summary, options),
              training.skipped, model.recipe().name(), model.recipe().to_toml()},
             options);
}

}  // namespace kinema
