#include "report/scan_aggregator.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace kinema::report {
namespace {

void add_segment(ScanAggregator::ClassTimeline& timeline,
                 const ScanAggregator::MergedSegment& segment) {
  if (timeline.segments.empty() ||
      segment.end - timeline.segments.back().start > timeline.merge_seconds) {
    timeline.segments.push_back(segment);
    return;
  }
  ScanAggregator::MergedSegment& last = timeline.segments.back();
  last = {last.start, segment.end, last.event_count + segment.event_count,
          last.event_seconds + segment.event_seconds};
}

void coarsen_segments(ScanAggregator::ClassTimeline& timeline) {
  const double total_seconds = timeline.segments.back().end - timeline.segments.front().start;
  timeline.merge_seconds =
      std::max(1.5 * timeline.merge_seconds, total_seconds / ScanAggregator::kMaxSegmentCount);
  for (const ScanAggregator::MergedSegment& segment : std::exchange(timeline.segments, {}))
    add_segment(timeline, segment);
}

void add_interval(ScanAggregator::ClassTimeline& timeline, double start, double end) {
  add_segment(timeline, {start, end, 1, end - start});
  while (timeline.segments.size() > ScanAggregator::kMaxSegmentCount) coarsen_segments(timeline);
}

void merge_score_bin(ScanAggregator::ScoreBin& target, const ScanAggregator::ScoreBin& source) {
  target = {target.score_sum + source.score_sum, std::max(target.max_score, source.max_score),
            target.time_step_count + source.time_step_count};
}

}  // namespace

ScanAggregator::ScanAggregator(const std::vector<std::string>& class_names,
                               std::optional<double> origin_seconds)
    : origin_seconds_(origin_seconds) {
  for (const std::string& class_name : class_names) timelines_.push_back({class_name});
}

void ScanAggregator::event(const Event& received) {
  if (received.status != Event::Status::kFinal) return;
  const Event event{received.start - origin_seconds(), received.end - origin_seconds(),
                    received.label, received.score};
  if (first_events_.size() < kMaxFirstEvents) first_events_.push_back(event);

  const auto timeline = std::ranges::find(timelines_, event.label, &ClassTimeline::label);
  assert(timeline != timelines_.end());
  add_interval(*timeline, event.start, event.end);

  std::vector<Event>& top_events = timeline->top_events;
  top_events.insert(
      std::ranges::upper_bound(top_events, event.score, std::greater(), &Event::score), event);
  if (top_events.size() > kMaxTopEvents) top_events.pop_back();
}

void ScanAggregator::moment(const Moment& time_step) {
  assert(time_step.scores.size() == timelines_.size());
  if (bin_seconds_ == 0) {
    origin_seconds_ = origin_seconds_.value_or(time_step.start);
    bin_seconds_ = std::max(time_step.end - time_step.start, 1e-3);
  }
  const double mid_time = (time_step.start + time_step.end) / 2 - origin_seconds();
  while (mid_time / bin_seconds_ >= kMaxBinCount) double_bin_width();
  const auto bin_index = static_cast<std::size_t>(mid_time / bin_seconds_);
  for (std::size_t index = 0; index < timelines_.size(); ++index) {
    std::vector<ScoreBin>& bins = timelines_[index].bins;
    bins.resize(std::max(bins.size(), bin_index + 1));
    merge_score_bin(bins[bin_index], {time_step.scores[index], time_step.scores[index], 1});
  }
}

void ScanAggregator::gap(const Gap& received) {
  origin_seconds_ = origin_seconds_.value_or(received.start);
  add_interval(gaps_, received.start - origin_seconds(), received.end - origin_seconds());
}

void ScanAggregator::double_bin_width() {
  bin_seconds_ *= 2;
  for (ClassTimeline& timeline : timelines_) {
    std::vector<ScoreBin> merged_bins((timeline.bins.size() + 1) / 2);
    for (std::size_t index = 0; index < timeline.bins.size(); ++index)
      merge_score_bin(merged_bins[index / 2], timeline.bins[index]);
    timeline.bins = std::move(merged_bins);
  }
}

}  // namespace kinema::report
