#include "report/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "kinema/text.h"
#include "report/chart.h"
#include "report/components.h"

namespace kinema::report {
namespace {

/// If a model has more classes than this, only classes with events get a lane.
constexpr std::size_t kMaxEmptyLanes = 12;
constexpr int kLaneColumns = 1000;

Element make_segment_marker(const ScanAggregator::MergedSegment& segment, const Axis& time_axis,
                            std::string_view plural_noun) {
  const std::string interval_text =
      fmt::format("{} to {}", format_duration(segment.start), format_duration(segment.end));
  Element marker("rect");
  marker.set_attribute("x", format_svg_percent(time_axis.normalise(segment.start)))
      .set_attribute("width", format_svg_percent(std::max(
                                  time_axis.normalise(segment.end - segment.start), 0.001)))
      .set_attribute("height", "100%");
  if (segment.event_count == 1) return marker.add(Element("title").add(interval_text));
  const double event_fraction = segment.event_seconds / (segment.end - segment.start);
  return marker.set_attribute("opacity", fmt::format("{:.2f}", 0.3 + 0.7 * event_fraction))
      .add(Element("title").add(
          fmt::format("{} {}, {}", segment.event_count, plural_noun, interval_text)));
}

Element make_event_bars(const ScanAggregator::ClassTimeline& lane, const Axis& time_axis) {
  Element bars("svg", "events");
  for (const auto& segment : lane.segments)
    bars.add(make_segment_marker(segment, time_axis, "events"));
  return bars;
}

/// Returns an overlay that shades the unobserved time of a lane.
Element make_gap_overlay(const ScanAggregator& aggregator, const Axis& time_axis) {
  if (aggregator.gaps().empty()) return {};
  Element overlay("svg", "gaps");
  for (const auto& gap : aggregator.gaps())
    overlay.add(make_segment_marker(gap, time_axis, "gaps"));
  return overlay;
}

/// Returns `get_value(bin)` for each bin, or 0 for a bin with no time steps.
template <class GetValue>
std::vector<ChartPoint> make_score_points(const ScanAggregator::ClassTimeline& lane,
                                          double bin_seconds, double end_seconds,
                                          GetValue get_value) {
  std::vector<ChartPoint> points;
  for (std::size_t bin_index = 0; bin_index < lane.bins.size(); ++bin_index) {
    // Time steps that are not aligned with the bins, as after a gap, leave single bins empty.
    if (lane.bins[bin_index].time_step_count == 0 && bin_index > 0 &&
        bin_index + 1 < lane.bins.size() && lane.bins[bin_index - 1].time_step_count > 0 &&
        lane.bins[bin_index + 1].time_step_count > 0) {
      continue;
    }
    const double score =
        lane.bins[bin_index].time_step_count > 0 ? get_value(lane.bins[bin_index]) : 0;
    points.push_back({std::min((bin_index + 0.5) * bin_seconds, end_seconds), score});
  }
  return points;
}

Element make_timeline_lane(const ScanAggregator& aggregator, std::size_t index,
                           const Axis& time_axis) {
  using ScoreBin = ScanAggregator::ScoreBin;
  const ScanAggregator::ClassTimeline& lane = aggregator.timelines()[index];
  Axis unlabelled_axis = time_axis;
  for (Axis::Tick& tick : unlabelled_axis.ticks) tick.text.clear();
  Chart scores(unlabelled_axis, {0, 1, {{0, ""}, {0.5, ""}}}, kLaneColumns);
  scores.select_series(index);
  const double bin_seconds = aggregator.bin_seconds();
  scores.add_area(make_score_points(lane, bin_seconds, time_axis.max,
                                    [](const ScoreBin& bin) { return bin.max_score; }));
  scores.add_area(make_score_points(lane, bin_seconds, time_axis.max, [](const ScoreBin& bin) {
    return bin.score_sum / bin.time_step_count;
  }));
  return make_series_element("dd", index)
      .add(make_event_bars(lane, time_axis))
      .add(scores.to_element("Scores of " + lane.label))
      .add(make_gap_overlay(aggregator, time_axis));
}

Element make_time_ticks(const Axis& time_axis) {
  Element ticks("svg", "ticks");
  for (const auto& [value, text] : time_axis.ticks) {
    ticks.add(Element("text")
                  .set_attribute("x", format_svg_percent(time_axis.normalise(value)))
                  .set_attribute("y", "1.1em")
                  .add(text));
  }
  return Element().add(Element("dt")).add(Element("dd").add(ticks));
}

}  // namespace

Element make_ethogram_lanes(std::span<const ScanAggregator> tracks, double duration) {
  const Axis time_axis = Axis::make_time_axis(duration);
  const auto& timelines = tracks.front().timelines();
  Element lanes("dl", "timeline");
  for (std::size_t index = 0; index < timelines.size(); ++index) {
    const auto has_events = [&](const ScanAggregator& track) {
      return !track.timelines()[index].segments.empty();
    };
    if (timelines.size() > kMaxEmptyLanes && std::ranges::none_of(tracks, has_events)) continue;
    Element lane = make_series_element("dd", index);
    for (const ScanAggregator& track : tracks)
      lane.add(make_event_bars(track.timelines()[index], time_axis));
    lanes.add(Element("dt").add(make_bidi_isolate(timelines[index].label)))
        .add(lane.add(make_gap_overlay(tracks.front(), time_axis)));
  }
  return lanes.add(make_time_ticks(time_axis));
}

Element make_timeline_section(const ScanAggregator& aggregator, double duration) {
  const Axis time_axis = Axis::make_time_axis(duration);
  Element lanes;
  std::size_t hidden_lane_count = 0;
  bool has_merged_events = false;
  for (std::size_t index = 0; index < aggregator.timelines().size(); ++index) {
    const ScanAggregator::ClassTimeline& lane = aggregator.timelines()[index];
    if (lane.segments.empty() && aggregator.timelines().size() > kMaxEmptyLanes) {
      ++hidden_lane_count;
      continue;
    }
    has_merged_events = has_merged_events || lane.merge_seconds > 0;
    lanes.add(Element("dt").add(make_bidi_isolate(lane.label)))
        .add(make_timeline_lane(aggregator, index, time_axis));
  }

  std::string caption =
      "Bars are events. Below them is the behaviour's score, from 0 to 1, with a line at a half.";
  if (aggregator.bin_seconds() >= 1) {
    caption += fmt::format(" It is the mean of each {}, and paler, the highest.",
                           format_duration(aggregator.bin_seconds()));
  }
  if (!aggregator.gaps().empty())
    caption += " A band across all lanes is unobserved time, which is in no total.";
  if (has_merged_events) caption += " Events that are too close to draw apart share a paler bar.";
  if (hidden_lane_count > 0) {
    caption += fmt::format(" {} no events, and no lane.",
                           format_count(hidden_lane_count, "behaviour has", "behaviours have"));
  }
  Element timeline("dl", "timeline");
  if (aggregator.timelines().size() - hidden_lane_count > kMaxEmptyLanes)
    timeline.add(make_time_ticks(time_axis));
  return make_section("Timeline", caption).add(timeline.add(lanes).add(make_time_ticks(time_axis)));
}

}  // namespace kinema::report
