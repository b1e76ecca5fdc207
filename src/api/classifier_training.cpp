#include "api/classifier_training.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "api/split_checks.h"
#include "core/item_list.h"
#include "core/threads.h"
#include "dataset/clip_validation.h"
#include "encode/compaction.h"

namespace kinema {
namespace {

/// A class can be the static class if at least this fraction of its clips is static.
constexpr float kMinStaticClipFraction = 1.0F / 3;

std::vector<TrainingExample> make_training_examples(const Dataset& data,
                                                    std::span<const SplitMember> members) {
  std::vector<TrainingExample> examples;
  std::map<std::string_view, int> groups;
  for (std::size_t index = 0; index < data.clips.size(); ++index) {
    const Clip& clip = data.clips[index];
    // Without groups, copies of one video form a group.
    const std::string& group = clip.group.empty() ? members[index].content_key : clip.group;
    TrainingExample& example = examples.emplace_back();
    example.group = groups.emplace(group, groups.size()).first->second;
    example.is_validation = clip.split == Split::kValidation;
    for (const std::string& label : clip.labels) {
      example.labels.push_back(
          static_cast<int>(std::ranges::lower_bound(data.classes, label) - data.classes.begin()));
    }
  }
  return examples;
}

void fit_static_class(std::span<const TrainingExample> examples,
                      std::span<const std::size_t> moving_tube_counts, Model::Parts& model) {
  const std::vector<std::size_t>& counts = model.summary.clips_per_class;
  std::vector<float> static_fractions(counts.size());
  for (std::size_t clip = 0; clip < examples.size(); ++clip) {
    if (!model.clip_gate.is_static(moving_tube_counts[clip])) continue;
    for (const int label : examples[clip].labels) ++static_fractions[label];
  }
  for (std::size_t label = 0; label < counts.size(); ++label) {
    static_fractions[label] /= static_cast<float>(counts[label]);
  }

  std::vector<float>& scores = model.clip_gate.static_scores;
  if (const auto max_fraction = std::ranges::max_element(static_fractions);
      *max_fraction >= kMinStaticClipFraction) {
    model.summary.static_class = model.classes[max_fraction - static_fractions.begin()];
    const float total =
        model.overlapping ? 1 : std::reduce(static_fractions.begin(), static_fractions.end());
    for (const float fraction : static_fractions) scores.push_back(fraction / total);
  } else {
    scores.assign(counts.size(), model.overlapping ? 0 : 1.0F / counts.size());
  }
}

void warn_unexpected_static_clips(const Dataset& data,
                                  std::span<const std::size_t> moving_tube_counts,
                                  const Model::Parts& model, Observer& observer) {
  std::vector<std::string> unexpected;
  for (std::size_t index = 0; index < data.clips.size(); ++index) {
    const Clip& clip = data.clips[index];
    if (model.clip_gate.is_static(moving_tube_counts[index]) &&
        std::ranges::count(clip.labels, model.summary.static_class) == 0) {
      unexpected.push_back(clip.describe());
    }
  }
  if (!unexpected.empty()) {
    observer.warn("these training clips have no motion:" + format_item_list(unexpected, 5));
  }
}

RowTable compact_signature_table(const RowTable& signatures, const Encoding& encoding) {
  constexpr std::size_t kBlockRowCount = 512;
  const MatrixView all_rows = signatures.view();
  RowTable table(all_rows.rows, encoding.compaction->rows());
  for (std::size_t first = 0; first < all_rows.rows; first += kBlockRowCount) {
    const Matrix block = encoding.apply_compaction(
        all_rows.slice_rows(first, std::min(kBlockRowCount, all_rows.rows - first)));
    for (std::size_t row = 0; row < block.rows(); ++row) table.set_row(first + row, block.row(row));
    signatures.release_pages();
  }
  return table;
}

void fit_on_clips(const std::shared_ptr<Model::Parts>& model, const Dataset& data,
                  std::span<const SplitMember> members, const SegmentSignatures& signatures,
                  const RunOptions& options) {
  const Recipe::Stages& recipe = model->recipe.stages();
  Observer& observer = *options.observer;
  TrainingSummary& summary = model->summary;
  std::vector<TrainingExample> examples = make_training_examples(data, members);
  fit_static_class(examples, signatures.moving_tube_counts, *model);
  warn_unexpected_static_clips(data, signatures.moving_tube_counts, *model, observer);
  for (std::size_t clip = 0; recipe.mirroring != Mirroring::kOff && clip < summary.clip_count;
       ++clip) {
    examples.push_back(examples[clip]);
    examples.back().is_mirrored = true;
  }

  observer.begin("Fitting the classifier", 1);
  const auto select_example_rows = [&](const RowTable& table) {
    return table.view().slice_rows(0, examples.size());
  };
  std::optional<RowTable> compact_rows;
  if (recipe.encoder.compact_dimension_count > 0) {
    model->compaction = fit_compaction(select_example_rows(signatures.rows),
                                       recipe.encoder.compact_dimension_count);
    compact_rows = compact_signature_table(signatures.rows, *model);
  }
  const RowTable& rows = compact_rows ? *compact_rows : signatures.rows;
  const auto on_block_done = [&] {
    rows.release_pages();
    observer.advance(0, 0);  // Lets the caller cancel a long fit.
  };
  FittedClassifier fitted =
      recipe.classifier->fit({model->make_task(), select_example_rows(rows), examples,
                              recipe.mirroring == Mirroring::kAutomatic, on_block_done},
                             options.seed, observer);
  rows.release_pages();
  observer.advance(1, 0);
  model->classifier = std::move(fitted.classifier);
  summary.validation_accuracy = fitted.validation_accuracy;
  summary.mirrored = fitted.used_mirrors;
  for (auto& [row, scores] : fitted.held_out_scores) {
    summary.held_out_clips.push_back({data.clips[row], model->make_prediction(std::move(scores))});
    summary.held_out_clips.back().clip.frames =
        nullptr;  // Otherwise the model would retain all frames.
  }
}

}  // namespace

std::shared_ptr<Model::Parts> make_untrained_model(Encoding encoding,
                                                   std::span<const Recording> recordings,
                                                   const RunOptions& options) {
  const std::vector<Segment> segments = list_segments(recordings);
  std::vector<std::string> classes = collect_classes({segments.begin(), segments.end()});
  if (classes.size() == 1 && classes.front() != kBackground)
    classes.emplace(std::ranges::lower_bound(classes, kBackground), kBackground);
  auto model = std::make_shared<Model::Parts>(std::move(encoding), std::move(classes));
  model->summary.seed = options.seed;
  model->summary.clip_count = segments.size();
  model->summary.clips_per_class.resize(model->classes.size());
  for (const SplitMember& member : list_split_members(recordings, model->recipe.stages())) {
    model->training_fingerprints.push_back(member.fingerprint);
    model->overlapping |= member.clip->labels.size() > 1;
    for (const std::string& label : member.clip->labels)
      ++model->summary.clips_per_class[std::ranges::lower_bound(model->classes, label) -
                                       model->classes.begin()];
  }
  return model;
}

std::shared_ptr<Model::Parts> fit_classifier(Encoding encoding,
                                             std::span<const Recording> recordings,
                                             const SegmentSignatures& signatures,
                                             const RunOptions& options) {
  auto model = make_untrained_model(std::move(encoding), recordings, options);
  const std::vector<Segment> segments = list_segments(recordings);
  Dataset data;
  data.clips.assign(segments.begin(), segments.end());
  data.classes = model->classes;
  run_in_thread_arena(options, [&] {
    fit_on_clips(model, data, list_split_members(recordings, model->recipe.stages()), signatures,
                 options);
  });
  return model;
}

}  // namespace kinema
