#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "dataset/intervals.h"
#include "kinema/analyze.h"
#include "kinema/report.h"
#include "kinema/text.h"
#include "report/components.h"
#include "report/page.h"
#include "report/privacy.h"
#include "report/result_table.h"
#include "report/timeline.h"

namespace kinema {
namespace report {
namespace {

constexpr std::size_t kMaxExpandedEthograms = 12;
/// No further ethogram is drawn once the page has this many bytes of them.
constexpr std::size_t kMaxEthogramBytes = 4'000'000;
constexpr std::size_t kMaxListedTransitions = 20;
constexpr std::size_t kMaxListedRows = 500;

Element make_analysis_headline(const Analysis& analysis) {
  std::map<std::filesystem::path, Intervals> observed_by_recording;
  std::size_t event_count = 0;
  for (const Ethogram& ethogram : analysis.ethograms) {
    std::ranges::copy(ethogram.observed, std::back_inserter(observed_by_recording[ethogram.path]));
    event_count += ethogram.events.size();
  }
  double observed_seconds = 0;
  for (const auto& [path, observed] : observed_by_recording)
    observed_seconds += sum_durations(merge_intervals(observed));

  Element headline("div", "headline");
  if (const auto& agreement = analysis.agreement) {
    headline
        .add(make_headline_metric(format_coefficient(agreement->kappa), "Cohen's kappa",
                                  "over " + format_duration(agreement->seconds)))
        .add(make_headline_metric(format_optional_percent(agreement->frame_accuracy),
                                  "of the time agrees", "in all labels"));
  }
  return headline
      .add(make_headline_metric(
          std::to_string(event_count), event_count == 1 ? "event" : "events",
          "of " + format_count(analysis.labels.size(), "behaviour", "behaviours")))
      .add(make_headline_metric(
          format_duration(observed_seconds), "observed",
          "in " + format_count(observed_by_recording.size(), "recording", "recordings")));
}

ScanAggregator aggregate_ethogram(const Ethogram& ethogram,
                                  const std::vector<std::string>& labels) {
  ScanAggregator aggregator(labels, /*origin_seconds=*/0);
  for (const Event& event : ethogram.events) aggregator.event(event);
  for (const ClipInterval& gap : subtract_intervals({0, ethogram.end}, ethogram.observed))
    aggregator.gap({gap.start, gap.end});
  return aggregator;
}

Element make_ethogram_figure(const Analysis& analysis, std::size_t index) {
  const EthogramPair* pair = analysis.agreement ? &analysis.agreement->pairs[index] : nullptr;
  const Ethogram& ethogram = pair ? pair->first : analysis.ethograms[index];
  std::vector tracks{aggregate_ethogram(ethogram, analysis.labels)};
  if (pair) tracks.push_back(aggregate_ethogram(pair->other, analysis.labels));
  Element caption("figcaption");
  caption.add(make_bidi_isolate(redact_name(ethogram.name)));
  if (!ethogram.subject.empty()) caption.add(" · ").add(make_bidi_isolate(ethogram.subject));
  return Element("figure").add(caption).add(make_ethogram_lanes(tracks, ethogram.end));
}

Element make_ethogram_section(const Analysis& analysis) {
  const std::size_t count =
      analysis.agreement ? analysis.agreement->pairs.size() : analysis.ethograms.size();
  Element expanded("div", "ethograms");
  Element collapsed("div", "ethograms");
  std::size_t drawn_count = 0;
  for (std::size_t size = 0; drawn_count < count && size < kMaxEthogramBytes; ++drawn_count) {
    const Element figure = make_ethogram_figure(analysis, drawn_count);
    size += figure.to_html().size();
    (drawn_count < kMaxExpandedEthograms ? expanded : collapsed).add(figure);
  }
  std::string caption =
      "Bars are events. A band across all lanes is unobserved time, which is in no total.";
  if (analysis.agreement) caption += " The dark bars below are those of the other annotation.";
  if (drawn_count < count)
    caption += fmt::format(" These are the first {} of {}.", drawn_count, count);
  Element section = make_section("Ethogram", caption).add(expanded);
  if (collapsed.empty()) return section;
  return section.add(
      make_collapsible(fmt::format("{} more", drawn_count - kMaxExpandedEthograms), collapsed));
}

/// Sums the rows of `transitions` over recordings and subjects.
Element make_transitions_section(const ResultTable& transitions) {
  using LabelPair = std::pair<std::string, std::string>;
  std::map<LabelPair, double> counts;
  std::map<std::string, double> outgoing_counts;
  for (const auto& row : transitions.rows) {
    const LabelPair labels{std::get<std::string>(row[2]), std::get<std::string>(row[3])};
    counts[labels] += std::get<double>(row[4]);
    outgoing_counts[labels.first] += std::get<double>(row[4]);
  }
  if (counts.empty()) return {};
  std::vector<std::pair<LabelPair, double>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  ranked.resize(std::min(ranked.size(), kMaxListedTransitions));

  ResultTable table{"",
                    transitions.title,
                    "The most frequent, over all recordings, with the probability that the second "
                    "behaviour is the next after the first.",
                    {transitions.columns.begin() + 2, transitions.columns.end()},
                    {}};
  for (const auto& [labels, count] : ranked)
    table.rows.push_back(
        {labels.first, labels.second, count, count / outgoing_counts[labels.first]});
  return make_result_table_section(table);
}

Element make_recordings_section(const ResultTable& summary) {
  const std::size_t row_count = std::min(summary.rows.size(), kMaxListedRows);
  if (row_count == 0) return {};
  const ResultTable listed{
      "", "", "", summary.columns, {summary.rows.begin(), summary.rows.begin() + row_count}};
  return make_section(summary.title)
      .add(make_collapsible(
          row_count < summary.rows.size()
              ? fmt::format("The first {} of {} rows", row_count, summary.rows.size())
              : "Every recording, subject and behaviour",
          make_result_table(listed)));
}

}  // namespace
}  // namespace report

void write_report(const std::filesystem::path& file, const Analysis& analysis,
                  const ReportOptions& options) {
  using namespace report;
  Element content;
  content.add(make_analysis_headline(analysis))
      .add(make_result_table_section(analysis.agreement ? analysis.agreement->by_label
                                                        : analysis.totals))
      .add(make_ethogram_section(analysis))
      .add(analysis.agreement ? make_result_table_section(analysis.totals) : Element())
      .add(make_transitions_section(analysis.transitions))
      .add(make_recordings_section(analysis.summary));
  write_page(file, {"Analysis", make_page_title(options, "Events"), content}, options);
}

}  // namespace kinema
