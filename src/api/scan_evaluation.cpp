#include "api/scan_evaluation.h"

#include "dataset/intervals.h"

namespace kinema {
namespace {

LabeledScan make_labeled_scan(const Recording& recording, ScanJobResult scanned) {
  LabeledScan labeled_scan{{}, {}, std::move(scanned.events)};
  const Intervals observed = subtract_gaps({0, scanned.result.duration}, scanned.gaps);
  for (const Clip& range : recording.annotated_ranges) {
    std::ranges::copy(intersect_intervals(*range.interval, observed),
                      std::back_inserter(labeled_scan.annotated_intervals));
  }
  for (const Segment& segment : recording.segments) {
    const auto [start, end, clamp] = segment.interval.value_or(kFullVideoInterval);
    for (const std::string& label : segment.labels)
      labeled_scan.true_events.push_back({start, end, label});
  }
  return labeled_scan;
}

}  // namespace

std::vector<LabeledScan> scan_annotated_recordings(const Model& model,
                                                   std::vector<Recording> recordings,
                                                   const JobContext& context) {
  if (model.parts().vector_channel) return {};
  std::erase_if(recordings,
                [](const Recording& recording) { return recording.annotated_ranges.empty(); });
  std::vector<LabeledScan> scans(recordings.size());
  if (recordings.empty()) return scans;
  run_jobs(
      "Scanning", {context.recipe, context.options, context.store, nullptr, &model},
      recordings.size(),
      [&](std::size_t index) {
        return ScanJob{make_video_source(recordings[index]), {}};
      },
      [&](std::size_t index, JobResult result) {
        scans[index] = make_labeled_scan(recordings[index],
                                         unwrap_job_result<ScanJobResult>(std::move(result)));
      });
  return scans;
}

}  // namespace kinema
