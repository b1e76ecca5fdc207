#include <fmt/format.h>

#include <algorithm>

#include "kinema/report.h"
#include "kinema/text.h"
#include "report/components.h"
#include "report/gallery.h"
#include "report/page.h"
#include "report/scan_aggregator.h"
#include "report/timeline.h"

namespace kinema {
namespace report {
namespace {

constexpr std::size_t kMaxListedUncertainSegments = 20;

/// `Segment` is Event or UncertainSegment.
template <class Segment>
Element make_segment_table(const std::vector<Segment>& segments, double origin_seconds) {
  HtmlTable table(
      {{"Behaviour", HtmlTable::Align::kLeft}, {"Start"}, {"End"}, {"Length"}, {"Score"}});
  for (const Segment& segment : segments) {
    table.add_name(segment.label)
        .add_text(format_duration(segment.start - origin_seconds))
        .add_text(format_duration(segment.end - origin_seconds))
        .add_text(format_duration(segment.end - segment.start))
        .add_cell(make_bar(segment.score, fmt::format("{:.2f}", segment.score)));
  }
  return table.to_element();
}

class ScanReportWriter : public ScanWriter {
 public:
  ScanReportWriter(std::filesystem::path file, const Model& model, std::filesystem::path video,
                   ReportOptions options)
      : file_(std::move(file)),
        model_(model),
        video_(std::move(video)),
        options_(std::move(options)),
        aggregator_(model.behaviours()),
        event_statistics_(model.behaviours()) {}

  void event(const Event& received) override {
    aggregator_.event(received);
    event_statistics_.event(received);
    event_count_ += received.status == Event::Status::kFinal;
  }
  void moment(const Moment& time_step) override { aggregator_.moment(time_step); }
  void gap(const Gap& received) override {
    aggregator_.gap(received);
    ++gap_count_;
    gap_seconds_ += received.end - received.start;
  }

  void finish(const ScanResult& result) override {
    // A source that is lost for good may end with a gap, after its last frame.
    const double duration = std::max(result.duration - aggregator_.origin_seconds(),
                                     gap_count_ > 0 ? aggregator_.gaps().back().end : 0);
    const double observed_seconds = std::max(duration - gap_seconds_, 0.0);
    Element content;
    content.add(make_headline(observed_seconds))
        .add(make_timeline_section(aggregator_, duration))
        .add(make_top_events_section())
        .add(make_event_statistics_section(observed_seconds))
        .add(make_uncertain_segments_section(result.uncertain_segments));
    write_page(file_,
               {.kind = "Scan",
                .title = make_page_title(options_, "Events"),
                .content = content,
                .recipe_name = model_.recipe().name(),
                .recipe_toml = model_.recipe().to_toml()},
               options_);
  }

 private:
  Element make_headline(double observed_seconds) const {
    const std::vector<EventStatistics::Row>& rows = event_statistics_.rows();
    const auto detected_class_count =
        std::ranges::count_if(rows, [](const auto& row) { return row.count > 0; });
    return Element("div", "headline")
        .add(make_headline_metric(std::to_string(event_count_),
                                  event_count_ == 1 ? "event" : "events",
                                  fmt::format("by a model that learned from {} clips",
                                              model_.training_summary().clip_count)))
        .add(make_headline_metric(
            format_duration(observed_seconds), "of video",
            gap_count_ == 0 ? ""
                            : fmt::format("and {} unobserved, in {}", format_duration(gap_seconds_),
                                          format_count(gap_count_, "gap", "gaps"))))
        .add(make_headline_metric(fmt::format("{} of {}", detected_class_count, rows.size()),
                                  "behaviours found"));
  }

  Element make_top_events_section() const {
    if (event_count_ == 0 || video_.empty() || !options_.thumbnails) return {};
    std::vector<Event> top_events;
    for (const auto& timeline : aggregator_.timelines())
      top_events.insert(top_events.end(), timeline.top_events.begin(), timeline.top_events.end());
    std::ranges::stable_sort(top_events, std::greater(), &Event::score);
    top_events = select_round_robin(top_events, ScanAggregator::kMaxTopEvents,
                                    [](const Event& event) { return event.label; });
    std::ranges::stable_sort(top_events, {}, &Event::start);

    std::vector<GalleryCard> cards;
    for (const Event& event : top_events) {
      const std::string interval_text =
          fmt::format("{} to {}", format_duration(event.start), format_duration(event.end));
      cards.push_back({video_, ClipInterval{event.start, event.end},
                       event.label + ", " + interval_text,
                       Element()
                           .add(make_scored_label("right", "", event.label, event.score))
                           .add(Element("small").add(interval_text))});
    }
    return make_section("What was found",
                        top_events.size() < event_count_
                            ? "The events with the highest scores, taking each behaviour in turn."
                            : "Every event, with its score.")
        .add(make_gallery(cards, options_));
  }

  Element make_event_statistics_section(double observed_seconds) const {
    HtmlTable table({{"Behaviour", HtmlTable::Align::kLeft},
                     {"Events"},
                     {"Total time"},
                     {"Mean length"},
                     {"First at"},
                     {"Fraction of the video"}});
    for (const auto& [label, count, seconds, latency] : event_statistics_.rows()) {
      table.add_name(label)
          .add_count(count)
          .add_text(format_duration(seconds))
          .add_text(count > 0 ? format_duration(seconds / count) : kNoValue)
          .add_text(latency ? format_duration(*latency - aggregator_.origin_seconds()) : kNoValue)
          .add_fraction(observed_seconds > 0 ? seconds / observed_seconds : 0);
    }
    Element statistics_section = make_section("Totals").add(table.to_element());
    if (event_count_ == 0) return statistics_section;
    std::vector<Event> first_events = aggregator_.first_events();
    std::ranges::stable_sort(first_events, {}, &Event::start);
    return statistics_section.add(make_collapsible(
        first_events.size() < event_count_ ? fmt::format("The first {} events", first_events.size())
                                           : "Every event",
        make_segment_table(first_events, 0)));
  }

  Element make_uncertain_segments_section(std::vector<UncertainSegment> uncertain_segments) const {
    if (uncertain_segments.empty()) return {};
    uncertain_segments.resize(std::min(uncertain_segments.size(), kMaxListedUncertainSegments));
    return make_section("Worth a look",
                        "The intervals with the least certain scores, in that order.")
        .add(make_segment_table(uncertain_segments, aggregator_.origin_seconds()));
  }

  std::filesystem::path file_;
  Model model_;
  std::filesystem::path video_;
  ReportOptions options_;
  ScanAggregator aggregator_;
  EventStatistics event_statistics_;
  std::size_t event_count_ = 0;
  std::size_t gap_count_ = 0;
  double gap_seconds_ = 0;
};

}  // namespace
}  // namespace report

std::unique_ptr<ScanWriter> open_report(const std::filesystem::path& file, const Model& model,
                                        const std::filesystem::path& video,
                                        const ReportOptions& options) {
  ReportOptions resolved = options;
  resolved.run = model.resolve_options(options.run);
  return std::make_unique<report::ScanReportWriter>(file, model, video, resolved);
}

}  // namespace kinema
