#include "report/misclassifications.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "kinema/text.h"
#include "report/components.h"
#include "report/gallery.h"
#include "report/privacy.h"

namespace kinema::report {
namespace {

// A row of the gallery has four cards on a wide screen.
constexpr std::size_t kCardsPerRow = 4;
constexpr std::size_t kMaxErrorCards = 3 * kCardsPerRow;
constexpr std::size_t kMaxListedErrors = 500;

/// A clip's lowest-scoring true class and its highest-scoring false class.
struct ClipMargin {
  const TestedClip* tested = nullptr;
  std::size_t true_class = 0;
  std::size_t competing_class = 0;

  float get_score(std::size_t class_index) const { return tested->prediction.scores[class_index]; }
  float compute_margin() const { return get_score(true_class) - get_score(competing_class); }
};

bool has_label(const std::vector<std::string>& labels, const std::string& label) {
  return std::ranges::find(labels, label) != labels.end();
}

std::vector<std::string> list_predicted_labels(const Prediction& prediction) {
  std::set<std::string> predicted_labels(prediction.labels.begin(), prediction.labels.end());
  if (prediction.label) predicted_labels.insert(*prediction.label);
  return {predicted_labels.begin(), predicted_labels.end()};
}

bool is_misclassified(const ClipMargin& clip_margin) {
  return list_predicted_labels(clip_margin.tested->prediction) != clip_margin.tested->clip.labels;
}

ClipMargin make_clip_margin(const TestedClip& tested, const std::vector<std::string>& classes) {
  const std::vector<float>& scores = tested.prediction.scores;
  std::optional<std::size_t> true_class;
  std::optional<std::size_t> competing_class;
  for (std::size_t class_index = 0; class_index < classes.size(); ++class_index) {
    if (has_label(tested.clip.labels, classes[class_index])) {
      if (!true_class || scores[class_index] < scores[*true_class]) true_class = class_index;
    } else if (!competing_class || scores[class_index] > scores[*competing_class]) {
      competing_class = class_index;
    }
  }
  return {&tested, true_class.value_or(0), competing_class.value_or(true_class.value_or(0))};
}

/// Sorts by ascending margin, and removes duplicates of clips that several splits tested.
void keep_min_margin_per_clip(std::vector<ClipMargin>& clip_margins) {
  std::ranges::stable_sort(clip_margins, {}, &ClipMargin::compute_margin);
  std::set<std::string> seen_clips;
  std::erase_if(clip_margins, [&](const ClipMargin& clip_margin) {
    return !seen_clips.insert(clip_margin.tested->clip.describe()).second;
  });
}

std::string format_clip_name(const Clip& clip) {
  std::string name = redact_name(clip.name);
  if (!clip.interval) return name;
  return fmt::format("{}, from {}", name, format_duration(clip.interval->start));
}

GalleryCard make_clip_card(const ClipMargin& clip_margin, const std::vector<std::string>& classes) {
  const Clip& clip = clip_margin.tested->clip;
  const std::vector<std::string> predicted_labels =
      list_predicted_labels(clip_margin.tested->prediction);
  Element true_label_lines;
  Element competing_label_lines;
  for (std::size_t class_index = 0; class_index < classes.size(); ++class_index) {
    const std::string& name = classes[class_index];
    const bool is_predicted = has_label(predicted_labels, name);
    if (has_label(clip.labels, name)) {
      const bool is_missed = !is_predicted && clip.labels.size() > 1;
      true_label_lines.add(make_scored_label("right", is_missed ? "missed" : "is", name,
                                             clip_margin.get_score(class_index)));
    } else if (is_predicted) {
      competing_label_lines.add(
          make_scored_label("wrong", "got", name, clip_margin.get_score(class_index)));
    } else if (class_index == clip_margin.competing_class && !is_misclassified(clip_margin)) {
      competing_label_lines.add(
          make_scored_label("other", "next", name, clip_margin.get_score(class_index)));
    }
  }
  if (predicted_labels.empty()) competing_label_lines.add(Element("p").add("No motion to judge"));
  return {clip.frames ? "" : clip.path, clip.interval, "A clip of " + join_with_commas(clip.labels),
          true_label_lines.add(competing_label_lines)
              .add(Element("small").add(make_bidi_isolate(format_clip_name(clip)))),
          clip.image_rate};
}

Element make_clip_gallery(const std::vector<ClipMargin>& clip_margins, std::size_t max_card_count,
                          const Evaluation& evaluation, const ReportOptions& options) {
  std::vector<GalleryCard> cards;
  for (const ClipMargin& clip_margin :
       select_round_robin(clip_margins, max_card_count, [](const ClipMargin& entry) {
         return std::pair(entry.true_class, entry.competing_class);
       })) {
    cards.push_back(make_clip_card(clip_margin, evaluation.classes));
  }
  return make_gallery(cards, options);
}

Element make_misclassification_table(const std::vector<ClipMargin>& misclassified) {
  const std::size_t listed_count = std::min(misclassified.size(), kMaxListedErrors);
  HtmlTable table({{"Clip", HtmlTable::Align::kLeft},
                   {"Is", HtmlTable::Align::kLeft},
                   {"Got", HtmlTable::Align::kLeft}});
  for (const ClipMargin& clip_margin : std::span(misclassified).first(listed_count)) {
    const std::vector<std::string> predicted_labels =
        list_predicted_labels(clip_margin.tested->prediction);
    table.add_name(format_clip_name(clip_margin.tested->clip))
        .add_name(join_with_commas(clip_margin.tested->clip.labels))
        .add_name(predicted_labels.empty() ? kNoValue : join_with_commas(predicted_labels));
  }
  return make_collapsible(
      listed_count < misclassified.size()
          ? fmt::format("The worst {} of {} mistakes", listed_count, misclassified.size())
          : fmt::format("All {} mistakes", listed_count),
      table.to_element());
}

}  // namespace

Element make_misclassification_sections(const Evaluation& evaluation,
                                        const ReportOptions& options) {
  std::vector<ClipMargin> misclassified;
  std::vector<ClipMargin> correct;
  for (const TestedClip& tested : evaluation.clips) {
    const ClipMargin clip_margin = make_clip_margin(tested, evaluation.classes);
    (is_misclassified(clip_margin) ? misclassified : correct).push_back(clip_margin);
  }
  keep_min_margin_per_clip(misclassified);
  keep_min_margin_per_clip(correct);

  Element sections;
  if (misclassified.size() > kMaxErrorCards) {
    sections.add(
        make_section(
            "The worst mistakes",
            "Where a wrong label led the true one by most, taking each kind of mistake in turn.")
            .add(make_clip_gallery(misclassified, kMaxErrorCards, evaluation, options))
            .add(make_misclassification_table(misclassified)));
  } else if (!misclassified.empty()) {
    sections.add(
        make_section(misclassified.size() == 1
                         ? "The one mistake"
                         : fmt::format("All {} mistakes", misclassified.size()),
                     "The worst is where a wrong label led the true one by most, and comes first.")
            .add(make_clip_gallery(misclassified, kMaxErrorCards, evaluation, options)));
  }
  if (misclassified.size() < kCardsPerRow && !correct.empty()) {
    sections.add(
        make_section("The closest calls",
                     "These were labelled rightly, but by the least lead over another class.")
            .add(make_clip_gallery(correct, (misclassified.empty() ? 2 : 1) * kCardsPerRow,
                                   evaluation, options)));
  }
  return sections;
}

}  // namespace kinema::report
