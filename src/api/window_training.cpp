#include "api/window_training.h"

#include <algorithm>
#include <map>

#include "api/annotated_segments.h"
#include "classify/gram.h"

namespace kinema {
namespace {

/// Each class has an SVM over all windows, so a count proportional to `class_count` would make the
/// training time quadratic. Above kMaxGramRows, the solver is also many times slower.
std::size_t compute_max_window_count(std::size_t class_count, std::size_t feature_count) {
  constexpr std::size_t kMaxBytes = 600'000'000;
  const std::size_t target_count = std::clamp<std::size_t>(40 * class_count, 3000, kMaxGramRows);
  return std::max(std::min(target_count, kMaxBytes / sizeof(float) / feature_count),
                  10 * (class_count + 1));
}

std::vector<AnnotatedVideo> make_annotated_videos(std::span<const Recording> recordings,
                                                  const FirstPass& first_pass,
                                                  const std::vector<std::string>& event_classes,
                                                  const WindowGrid& grid) {
  std::vector<AnnotatedVideo> videos;
  for (std::vector<AnnotatedSegment>& segments :
       list_annotated_segments(recordings, event_classes)) {
    const Recording& recording = recordings[videos.size()];
    videos.push_back({std::move(segments), first_pass.tube_counts.at(recording.video.path)});
    videos.back().tube_counts.resize(count_time_steps(recording.duration, grid));
  }
  return videos;
}

}  // namespace

DetectorTrainer::DetectorTrainer(const Encoding& encoding, std::span<const Recording> recordings,
                                 const FirstPass& first_pass,
                                 const std::vector<std::string>& event_classes)
    : rows_(recordings.size()) {
  const Recipe::Stages& recipe = encoding.recipe.stages();
  const WindowGrid grid = make_window_grid(recipe);
  const std::size_t feature_count = encoding.encoder.size();
  plan_ = plan_windows(
      make_annotated_videos(recordings, first_pass, event_classes, grid), grid,
      {event_classes.size(), compute_max_window_count(event_classes.size(), feature_count),
       recipe.mirroring != Mirroring::kOff});
  signatures_ = Matrix(plan_.windows.size(), feature_count);
  for (std::size_t row = 0; row < plan_.windows.size(); ++row) {
    rows_[plan_.windows[row].video_index].push_back(row);
  }
  for (std::vector<std::size_t>& rows : rows_) {
    std::ranges::sort(rows, {}, [&](std::size_t row) {
      return std::pair(plan_.examples[row].is_mirrored, plan_.windows[row].time_step_index);
    });
  }
}

RequestedWindows DetectorTrainer::list_requested_windows(std::size_t video) const {
  RequestedWindows requested_steps;
  for (const std::size_t row : rows_[video]) {
    requested_steps[plan_.examples[row].is_mirrored ? 1 : 0].push_back(
        plan_.windows[row].time_step_index);
  }
  return requested_steps;
}

void DetectorTrainer::store_signatures(std::size_t video, MatrixView signatures) {
  for (std::size_t position = 0; const std::size_t row : rows_[video]) {
    std::ranges::copy(signatures.row(position++), signatures_.row(row).begin());
  }
}

Detector DetectorTrainer::finish(const Model::Parts& model, std::uint64_t seed) && {
  // Trimmed clips may be partly static. Static windows map to a class only if complete clips of it
  // are static.
  const auto static_class_index =
      find_class_index(model.event_classes, model.summary.static_class.value_or(""));
  if (static_class_index && !plan_.has_background_annotations)
    plan_.motion_gate.static_scores[*static_class_index] = 1;
  return Detector::fit(plan_, signatures_, model.recipe.stages().mirroring == Mirroring::kAutomatic,
                       seed);
}

}  // namespace kinema
