#include "api/table_training.h"

#include <algorithm>
#include <set>

#include "api/annotated_segments.h"
#include "api/classifier_training.h"
#include "core/threads.h"
#include "core/throw_error.h"
#include "dataset/intervals.h"
#include "simd/vectors.h"
#include "temporal/context_training.h"

namespace kinema {
namespace {

std::vector<TimeInterval> list_annotated_intervals(const Recording& recording) {
  Intervals annotated;
  for (const Clip& segment : recording.segments)
    annotated.push_back(segment.interval.value_or(kFullVideoInterval));
  for (const Clip& range : recording.annotated_ranges) annotated.push_back(*range.interval);
  std::vector<TimeInterval> intervals;
  for (const ClipInterval& interval : merge_intervals(std::move(annotated)))
    intervals.push_back({interval.start, interval.end});
  return intervals;
}

/// Sets the summary's validation results from the mean held-out scores in each segment.
void summarise_validation(std::span<const Recording> recordings,
                          std::span<const std::size_t> slice_recordings,
                          std::span<const HeldOutStep> steps, Model::Parts& model) {
  std::vector<double> correct_counts(model.classes.size());
  std::vector<double> tested_counts(model.classes.size());
  for (std::size_t index = 0; index < recordings.size(); ++index) {
    const auto get_recording_index = [&](const HeldOutStep& step) {
      return slice_recordings[step.slice];
    };
    const std::span<const HeldOutStep> recording_steps(
        std::ranges::lower_bound(steps, index, {}, get_recording_index),
        std::ranges::upper_bound(steps, index, {}, get_recording_index));
    for (const Segment& segment : recordings[index].segments) {
      const auto [start, end, clamp] = segment.interval.value_or(kFullVideoInterval);
      const std::span<const HeldOutStep> inside(
          std::ranges::lower_bound(recording_steps, start, {}, &HeldOutStep::time),
          std::ranges::lower_bound(recording_steps, end, {}, &HeldOutStep::time));
      if (inside.empty()) continue;
      std::vector<float> mean_scores(model.event_classes.size());
      for (const HeldOutStep& step : inside)
        simd::add_scaled(1.0F / inside.size(), step.scores, mean_scores);
      HeldOutClip& held_out = model.summary.held_out_clips.emplace_back(
          HeldOutClip{segment, model.predict_from_step_scores(mean_scores)});
      held_out.clip.frames = nullptr;  // Or the model would keep them all alive.
      for (const std::string& label : segment.labels) {
        const std::size_t class_index =
            std::ranges::lower_bound(model.classes, label) - model.classes.begin();
        ++tested_counts[class_index];
        correct_counts[class_index] += std::ranges::count(held_out.prediction.labels, label);
      }
    }
  }
  const auto tested_class_count =
      std::ranges::count_if(tested_counts, [](double count) { return count > 0; });
  if (tested_class_count == 0) return;
  double& accuracy = model.summary.validation_accuracy.emplace(0);
  for (std::size_t label = 0; label < tested_counts.size(); ++label)
    accuracy += correct_counts[label] / std::max(tested_counts[label], 1.0) / tested_class_count;
}

}  // namespace

bool uses_context_model(const Dataset& data, const Recipe& recipe) {
  if (const ScanModel choice = recipe.stages().scan_model; choice != ScanModel::kAutomatic)
    return choice == ScanModel::kContext;
  // A vector describes a whole clip, so only a clip classifier can use it.
  if (data.clips.empty() || !data.clips.front().vector.empty()) return false;
  // Where each video shows one class, its scene would predict the label and no order can be
  // learned.
  std::map<std::filesystem::path, std::set<std::string>> video_labels;
  for (const Clip& clip : data.clips) {
    if (!clip.interval) continue;
    for (const std::string& label : list_event_classes(clip.labels))
      video_labels[clip.path].insert(label);
  }
  return !data.recordings.empty() && (list_event_classes(data.classes).size() == 1 ||
                                      std::ranges::any_of(video_labels, [](const auto& entry) {
                                        return entry.second.size() > 1;
                                      }));
}

RecordingTables read_recording_tables(RecordingSet& set,
                                      std::shared_ptr<const TableEncoder> encoder,
                                      const JobContext& context) {
  RecordingTables tables{std::move(encoder)};
  for (const Recording& recording : set.recordings) tables.slices[recording.video.path];
  JobContext table_context = context;
  table_context.table_encoder = tables.encoder.get();
  const auto make_job = [&](const Recording& recording) {
    TableJob job{make_video_source(recording), list_annotated_intervals(recording)};
    if (set.recordings.size() == 1)
      job.video.decoder_threads = resolve_thread_count(context.options);
    return job;
  };
  filter_recordings("Reading videos", set, table_context, make_job,
                    [&](Recording& recording, JobResult result) {
                      auto& table = std::get<PartialTable>(result);
                      recording.duration = table.duration;
                      recording.gaps = std::move(table.gaps);
                      recording.sketch = std::move(table.sketch);
                      tables.slices.at(recording.video.path) = std::move(table.slices);
                      return std::optional(table.duration);
                    });
  return tables;
}

std::shared_ptr<Model::Parts> train_on_tables(std::span<const Recording> recordings,
                                              const RecordingTables& tables,
                                              const JobContext& context) {
  const TableEncoder& encoder = *tables.encoder;
  auto model = make_untrained_model({context.recipe, SignatureEncoder(context.recipe.stages())},
                                    recordings, context.options);
  model->table_encoder = tables.encoder;

  const auto segments = list_annotated_segments(recordings, model->event_classes);
  std::vector<AnnotatedSlice> slices;
  std::vector<std::size_t> slice_recordings;
  for (std::size_t index = 0; index < recordings.size(); ++index) {
    for (const TableSlice& table : tables.slices.at(recordings[index].video.path)) {
      AnnotatedSlice& slice = slices.emplace_back(AnnotatedSlice{&table, {}});
      std::ranges::copy_if(segments[index], std::back_inserter(slice.segments),
                           [&](const AnnotatedSegment& segment) {
                             return segment.start < table.end && segment.end > table.start;
                           });
      slice_recordings.push_back(index);
    }
  }
  const auto has_background = [](const std::vector<AnnotatedSegment>& slice_segments) {
    return std::ranges::any_of(
        slice_segments, [](const AnnotatedSegment& segment) { return !segment.class_index; });
  };
  if (model->event_classes.size() < 2 &&
      (model->event_classes.empty() || std::ranges::none_of(segments, has_background))) {
    throw_error(ErrorCode::kInvalidDataset,
                "the training annotations have only the class \"{}\"; a second class or annotated "
                "background is required",
                recordings.front().segments.front().labels.front());
  }
  ContextTrainingSet training_set{
      slices, encoder.layout(), {}, model->event_classes.size(), encoder.grid().step_seconds};
  for (const auto& [name, source] : encoder.sources())
    training_set.terms.push_back(source->list_context_terms());

  context.options.observer->begin("Fitting the temporal model", 1);
  FittedContextModel fitted =
      run_in_thread_arena(context.options, [&] { return fit_context_model(training_set); });
  context.options.observer->advance(1, 0);
  model->context_model = std::move(fitted.model);
  summarise_validation(recordings, slice_recordings, fitted.held_out_steps, *model);
  return model;
}

}  // namespace kinema
