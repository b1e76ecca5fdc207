#include "report/confusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kinema/text.h"
#include "report/components.h"

namespace kinema::report {
namespace {

constexpr std::size_t kNameColumns = 24;
constexpr std::size_t kMaxListedConfusions = 8;
/// Above this count the names are illegible, so only the classes with the lowest recall are drawn.
constexpr std::size_t kMaxDrawnClasses = 120;
constexpr std::string_view kNoLabel = "(no motion)";

/// The confusion matrix, with an extra last column for clips with no predicted label.
class ConfusionCounts {
 public:
  ConfusionCounts(const Metrics& metrics, const std::vector<std::string>& classes)
      : metrics_(metrics), classes_(classes) {}

  std::size_t get_no_label_index() const { return classes_.size(); }
  std::size_t get_support(std::size_t true_class) const {
    return metrics_.per_class[true_class].clip_count;
  }
  std::size_t get_count(std::size_t true_class, std::size_t predicted_class) const {
    return predicted_class == get_no_label_index()
               ? metrics_.per_class[true_class].unlabelled_count
               : metrics_.confusion[true_class][predicted_class];
  }
  std::string_view get_class_name(std::size_t class_index) const {
    return class_index == get_no_label_index() ? kNoLabel : classes_[class_index];
  }

 private:
  const Metrics& metrics_;
  const std::vector<std::string>& classes_;
};

std::vector<std::size_t> select_drawn_classes(const Metrics& metrics) {
  std::vector<std::size_t> drawn_classes(metrics.per_class.size());
  for (std::size_t class_index = 0; class_index < drawn_classes.size(); ++class_index)
    drawn_classes[class_index] = class_index;
  std::ranges::stable_sort(drawn_classes, {}, [&](std::size_t class_index) {
    return metrics.per_class[class_index].recall.value_or(INFINITY);
  });
  drawn_classes.resize(std::min(drawn_classes.size(), kMaxDrawnClasses));
  std::ranges::sort(drawn_classes);
  return drawn_classes;
}

/// Coordinates are pixels on a wide screen; style.css scales the SVG down for narrower ones.
class ConfusionMatrixPlot {
 public:
  ConfusionMatrixPlot(const ConfusionCounts& counts, const std::vector<std::size_t>& rows)
      : counts_(counts), rows_(rows), columns_(rows) {
    const auto has_unlabelled_clips = [&](std::size_t row) {
      return counts.get_count(row, counts.get_no_label_index()) > 0;
    };
    if (std::ranges::any_of(rows, has_unlabelled_clips))
      columns_.push_back(counts.get_no_label_index());
    cell_size_ = std::clamp(std::floor(440.0 / columns_.size()), 0.0, 96.0);
    cell_size_ = std::max(cell_size_, std::clamp(std::floor(860.0 / columns_.size()), 9.0, 28.0));
    font_size_ = std::min(14.0, cell_size_ * 0.85);
    std::size_t max_name_width = 0;
    for (const std::size_t class_index : columns_)
      max_name_width =
          std::max(max_name_width, get_display_width(abbreviate_class_name(class_index)));
    // The font is unknown, so the length assumes wide glyphs.
    name_length_ = std::ceil(font_size_ * (0.62 * max_name_width + 1.5));
    has_horizontal_names_ = name_length_ <= cell_size_ + font_size_;
  }

  Element to_element() const {
    const double left = name_length_ + kTitleMargin;
    const double top =
        (has_horizontal_names_ ? 2 * font_size_ : name_length_ * 0.87 + font_size_) + kTitleMargin;
    const double total_width =
        left + compute_width() + (has_horizontal_names_ ? 1 : name_length_ / 2);
    Element svg("svg", "matrix");
    svg.set_attribute("viewBox", fmt::format("{:g} {:g} {:g} {:g}", -left, -top, total_width,
                                             top + compute_height() + 1))
        .set_attribute("style", fmt::format("--width:{:g}px;--least:{:.2f}", total_width,
                                            std::min(1.0, 8 / font_size_)))
        .set_attribute("font-size", font_size_)
        .set_attribute("role", "img")
        .set_attribute("aria-label", "Confusion matrix")
        .add(Element("text", "title")
                 .set_attribute("x", compute_width() / 2)
                 .set_attribute("y", 10 - top)
                 .add("Predicted"))
        .add(Element("text", "title")
                 .set_attribute("transform", fmt::format("translate({:g} {:g})rotate(-90)",
                                                         10 - left, compute_height() / 2))
                 .add("True"))
        .add(make_grid());
    for (std::size_t column = 0; column < columns_.size(); ++column)
      svg.add(make_column_label(column));
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      svg.add(make_class_label("end", rows_[row])
                  .set_attribute("x", -font_size_ / 2)
                  .set_attribute("y", compute_cell_centre(row)));
      for (std::size_t column = 0; column < columns_.size(); ++column)
        svg.add(make_cell(row, column));
    }
    return svg;
  }

 private:
  static constexpr double kTitleMargin = 22;

  double compute_width() const { return cell_size_ * columns_.size(); }
  double compute_height() const { return cell_size_ * rows_.size(); }
  double compute_cell_centre(std::size_t index) const { return cell_size_ * (index + 0.5); }
  std::string abbreviate_class_name(std::size_t class_index) const {
    return truncate_middle(escape_text(counts_.get_class_name(class_index)), kNameColumns);
  }

  Element make_class_label(std::string_view anchor, std::size_t class_index) const {
    return Element("text")
        .set_attribute("text-anchor", anchor)
        .add(abbreviate_class_name(class_index))
        .add(Element("title").add(counts_.get_class_name(class_index)));
  }

  Element make_column_label(std::size_t column) const {
    return make_class_label(has_horizontal_names_ ? "middle" : "start", columns_[column])
        .set_attribute("transform",
                       fmt::format("translate({:g} {:g})rotate({})", compute_cell_centre(column),
                                   has_horizontal_names_ ? -font_size_ : -font_size_ / 2,
                                   has_horizontal_names_ ? 0 : -60));
  }

  Element make_grid() const {
    std::string path_data;
    for (std::size_t row = 0; row <= rows_.size(); ++row) {
      path_data += fmt::format("M0 {:g}h{:g}", row * cell_size_, compute_width());
    }
    for (std::size_t column = 0; column <= columns_.size(); ++column) {
      path_data += fmt::format("M{:g} 0v{:g}", column * cell_size_, compute_height());
    }
    return Element("path").set_attribute("d", path_data);
  }

  Element make_cell(std::size_t row, std::size_t column) const {
    const std::size_t true_class = rows_[row];
    const std::size_t predicted_class = columns_[column];
    const std::size_t clip_count = counts_.get_count(true_class, predicted_class);
    if (clip_count == 0) return {};
    // The square root keeps a fraction of 1% visible.
    const double opacity =
        0.12 + 0.88 * std::sqrt(1.0 * clip_count / counts_.get_support(true_class));
    Element group = true_class == predicted_class ? Element("g", "right") : Element("g", "wrong");
    group.add(Element("title").add(fmt::format(
        "{} labelled {}: {} of {}", counts_.get_class_name(true_class),
        counts_.get_class_name(predicted_class), clip_count, counts_.get_support(true_class))));
    group.add(Element("rect")
                  .set_attribute("x", column * cell_size_ + 0.5)
                  .set_attribute("y", row * cell_size_ + 0.5)
                  .set_attribute("width", cell_size_ - 1)
                  .set_attribute("height", cell_size_ - 1)
                  .set_attribute("opacity", fmt::format("{:.2f}", opacity)));
    const std::string count_text = std::to_string(clip_count);
    const double count_font_size = std::min(std::clamp(cell_size_ / 3, 12.0, 22.0),
                                            1.3 * cell_size_ / (count_text.size() + 0.5));
    if (count_font_size < 8) return group;
    return group.add((opacity > 0.75 ? Element("text", "on-dark") : Element("text"))
                         .set_attribute("x", compute_cell_centre(column))
                         .set_attribute("y", compute_cell_centre(row))
                         .set_attribute("font-size", std::floor(count_font_size))
                         .add(count_text));
  }

  const ConfusionCounts& counts_;
  std::vector<std::size_t> rows_;
  std::vector<std::size_t> columns_;
  double cell_size_ = 0;
  double font_size_ = 0;
  /// The length of the longest class name, in pixels.
  double name_length_ = 0;
  bool has_horizontal_names_ = false;
};

Element make_top_confusions_table(const ConfusionCounts& counts) {
  struct Confusion {
    std::size_t clip_count, true_class, predicted_class;
  };
  std::vector<Confusion> confusions;
  for (std::size_t true_class = 0; true_class < counts.get_no_label_index(); ++true_class) {
    for (std::size_t predicted_class = 0; predicted_class <= counts.get_no_label_index();
         ++predicted_class) {
      const std::size_t clip_count = counts.get_count(true_class, predicted_class);
      if (clip_count > 0 && true_class != predicted_class)
        confusions.push_back({clip_count, true_class, predicted_class});
    }
  }
  if (confusions.empty()) return Element("p").add("No class was taken for another.");
  std::ranges::stable_sort(confusions, std::greater(), &Confusion::clip_count);
  confusions.resize(std::min(confusions.size(), kMaxListedConfusions));

  HtmlTable table(
      {{"Class", HtmlTable::Align::kLeft}, {"Taken for", HtmlTable::Align::kLeft}, {"Clips"}});
  for (const auto& [clip_count, true_class, predicted_class] : confusions) {
    table.add_name(counts.get_class_name(true_class))
        .add_name(counts.get_class_name(predicted_class))
        .add_text(fmt::format("{} of {}", clip_count, counts.get_support(true_class)));
  }
  return Element().add(Element("h3").add("The commonest confusions")).add(table.to_element());
}

}  // namespace

Element make_confusion_section(const Metrics& metrics, const std::vector<std::string>& classes,
                               bool is_multi_label) {
  const ConfusionCounts counts(metrics, classes);
  const std::vector<std::size_t> drawn_classes = select_drawn_classes(metrics);
  std::string caption =
      "A row is a class's clips, by the label that they got. The diagonal is right, and a "
      "stronger colour is a larger share of the row.";
  if (is_multi_label) {
    caption +=
        " A clip is in the row of each of its labels: on the diagonal if it got that label, and "
        "otherwise under its most likely one.";
  }
  if (drawn_classes.size() < classes.size()) {
    caption += fmt::format(" Of {} classes, these are the {} with the least recall.",
                           classes.size(), drawn_classes.size());
  }
  return make_section("Confusion matrix", caption)
      .add(Element("div", "confusion")
               .add(Element("div", "scrolls")
                        .add(ConfusionMatrixPlot(counts, drawn_classes).to_element()))
               .add(Element("aside").add(make_top_confusions_table(counts))));
}

}  // namespace kinema::report
