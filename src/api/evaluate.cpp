#include "kinema/evaluate.h"

#include <algorithm>
#include <cassert>
#include <iterator>

#include "api/evaluation_summary.h"
#include "api/fold_observer.h"
#include "api/prediction.h"
#include "api/scan_evaluation.h"
#include "api/split_checks.h"
#include "api/static_classes.h"
#include "api/step_prediction.h"
#include "api/table_sampling.h"
#include "api/table_training.h"
#include "api/training.h"
#include "api/training_format.h"
#include "core/throw_error.h"
#include "dataset/folds.h"
#include "dataset/joined_sets.h"
#include "dataset/splits.h"
#include "dataset/text.h"

namespace kinema {
namespace {

/// Accumulates the predictions and scans of each fold into an Evaluation.
class EvaluationBuilder {
 public:
  EvaluationBuilder(const RecordingSet& set, const JobContext& context)
      : set_(set), context_(context) {}

  void evaluate_fold(const Model& model, const Fold& fold) {
    assert(classes_.empty() || model.classes() == classes_);
    classes_ = model.classes();
    const std::vector<Recording> test = set_.select(fold.test);
    fold_results_.push_back({predict_recordings(model, test), model.training_summary().clip_count,
                             model.training_summary().mirrored});
    std::ranges::move(scan_annotated_recordings(model, test, context_), std::back_inserter(scans_));
  }

  Evaluation finish(const FoldPlan& plan) const {
    Evaluation result = summarise_folds(set_.data, plan, classes_, fold_results_, set_.skipped);
    if (!scans_.empty()) result.scan = compute_scan_metrics(scans_, list_event_classes(classes_));
    return result;
  }

 private:
  std::vector<Prediction> predict_recordings(const Model& model,
                                             std::span<const Recording> recordings) const {
    if (!model.parts().context_model)
      return predict_segments(model.parts(), encode_segments(recordings, model.parts(), context_),
                              context_.options);
    std::vector<Prediction> predictions(list_segments(recordings).size());
    predict_from_scans(model, recordings, context_,
                       [&](std::size_t position, PredictionResult result) {
                         if (result.error) throw Error(*result.error);
                         predictions[position] = std::move(*result.prediction);
                       });
    return predictions;
  }

  const RecordingSet& set_;
  const JobContext& context_;
  std::vector<std::string> classes_;
  std::vector<FoldResult> fold_results_;
  std::vector<LabeledScan> scans_;
};

/// Returns the clips that each of `folds` trains on.
std::vector<std::size_t> intersect_training_clips(std::span<const Fold> folds) {
  std::map<std::size_t, std::size_t> fold_counts;
  for (const Fold& fold : folds) {
    for (const std::size_t clip : fold.train) ++fold_counts[clip];
  }
  std::vector<std::size_t> clips;
  for (const auto& [clip, count] : fold_counts) {
    if (count == folds.size()) clips.push_back(clip);
  }
  return clips;
}

/// Consecutive folds that share one fit of the feature sources, since each fit needs its own
/// tables.
struct FoldBatches {
  std::vector<std::size_t> end_indices;
  std::vector<std::shared_ptr<const TableEncoder>> encoders;
};

/// A batch grows while it can be fitted on a good part of the clips without any that it tests.
FoldBatches fit_fold_batches(const RecordingSet& set, std::span<const Fold> folds,
                             const JobContext& context) {
  constexpr double kMinSampledFraction = 0.4;
  FoldBatches batches;
  for (std::size_t index = 0; index < folds.size(); index = batches.end_indices.back()) {
    std::size_t end = index + 1;
    while (end < folds.size() &&
           intersect_training_clips(folds.subspan(index, end + 1 - index)).size() >=
               kMinSampledFraction * set.data.clips.size())
      ++end;
    const std::vector<std::size_t> sampled =
        intersect_training_clips(folds.subspan(index, end - index));
    batches.end_indices.push_back(end);
    batches.encoders.push_back(fit_table_encoder(
        set.select(sampled), set.data.select_subset(complement_clip_indices(set.data, sampled)),
        context));
  }
  return batches;
}

/// Returns nothing if clips of `set` were removed or linked, which invalidates `plan`.
std::optional<Evaluation> evaluate_on_tables(RecordingSet& set, const FoldPlan& plan,
                                             const JobContext& context, FoldObserver& observer) {
  const std::vector<std::string> content_keys = set.list_content_keys();
  const std::span<const Fold> folds = plan.folds;
  const FoldBatches batches = fit_fold_batches(set, folds, context);
  EvaluationBuilder builder(set, context);
  std::size_t index = 0;
  for (std::size_t batch = 0; batch < batches.encoders.size(); ++batch) {
    observer.set_fold(index, folds.size());
    JobContext batch_context = context;
    batch_context.prefetched_encoders = std::span(batches.encoders).subspan(batch + 1);
    const RecordingTables tables =
        read_recording_tables(set, batches.encoders[batch], batch_context);
    if (!has_fixed_splits(plan.protocol)) link_near_duplicates(set.recordings);
    if (set.list_content_keys() != content_keys) return std::nullopt;
    for (; index < batches.end_indices[batch]; ++index) {
      observer.set_fold(index, folds.size());
      builder.evaluate_fold(Model(train_on_tables(set.select(folds[index].train), tables, context)),
                            folds[index]);
    }
  }
  return builder.finish(plan);
}

void check_known_classes(const Dataset& data, const Model& model) {
  std::vector<std::string> unknown_classes;
  std::ranges::copy_if(
      data.classes, std::back_inserter(unknown_classes),
      [&](const std::string& label) { return std::ranges::count(model.classes(), label) == 0; });
  if (unknown_classes.empty()) return;
  throw_error(ErrorCode::kInvalidDataset,
              "the model was not trained on {}; its classes are {}. Rename the labels of those "
              "clips or exclude the clips",
              format_quoted_list(unknown_classes), format_quoted_list(model.classes()));
}

}  // namespace

Evaluation evaluate(const Dataset& data, const Recipe& recipe,
                    const EvaluateOptions& evaluate_options, const RunOptions& options) {
  // Plan on all clips first, so that an invalid protocol is rejected before any video is read.
  Dataset arranged_data = prepare_for_protocol(data, evaluate_options, *options.observer);
  FoldPlan plan = plan_folds(arranged_data, evaluate_options, options.seed);
  FoldObserver observer(*options.observer);
  RunOptions fold_options = options;
  fold_options.observer = &observer;
  RecordingSet set = check_recordings(std::move(arranged_data), recipe, fold_options);
  const Recipe fold_recipe = resolve_native_format(apply_protocol_overrides(plan.protocol, recipe),
                                                   set.recordings, options.video);
  DescriptorStore store(fold_recipe.stages(), fold_options);
  const JobContext context{fold_recipe, fold_options, store};
  const auto replan_folds = [&] {
    plan = plan_folds(set.data, evaluate_options, options.seed, set.list_content_keys());
    check_folds(plan.folds, set.recordings, fold_recipe.stages(), options);
  };
  replan_folds();
  // A single split chooses its kind of model as training on it would. Folds must agree on one.
  const auto list_deciding_clips = [&] {
    return plan.folds.size() == 1 ? plan.folds.front().train
                                  : complement_clip_indices(set.data, {});
  };
  if (uses_context_model(set.data.select_subset(list_deciding_clips()), fold_recipe)) {
    warn_of_possible_leakage(plan, observer);
    for (;; replan_folds()) {
      if (auto evaluation = evaluate_on_tables(set, plan, context, observer))
        return std::move(*evaluation);
    }
  }
  const FirstPass first_pass = run_first_pass(set, context, plan.folds);

  if (!has_fixed_splits(plan.protocol)) link_near_duplicates(set.recordings);
  replan_folds();  // Clips may have been removed or linked.
  if (const auto adapted =
          adapt_recipe_to_static_classes(set.select(list_deciding_clips()), first_pass, context))
    return evaluate(data, *adapted, evaluate_options, options);
  warn_of_possible_leakage(plan, observer);

  EvaluationBuilder builder(set, context);
  for (std::size_t index = 0; index < plan.folds.size(); ++index) {
    const Fold& fold = plan.folds[index];
    observer.set_fold(index, plan.folds.size());
    const bool fit_detector = !set.data.recordings.empty();
    builder.evaluate_fold(
        Model(train_model(set.select(fold.train), first_pass, context, fit_detector)), fold);
  }
  return builder.finish(plan);
}

Evaluation evaluate_across_datasets(const Dataset& training, const Dataset& test,
                                    const Recipe& recipe, const RunOptions& options) {
  const JoinedDatasets joined = join_datasets(training, test, *options.observer);
  Evaluation result = evaluate(joined.data, recipe, {Protocol::kSplit, {}}, options);
  result.protocol = "cross-set";
  result.protocol_description =
      fmt::format("{} clips of one set train, and {} of another are tested.{}",
                  result.folds.front().training_clip_count, result.folds.front().test_clip_count,
                  joined.class_matching_summary);
  result.partial = training.is_partial() || test.is_partial() ||
                   ((training.published || test.published) && !result.skipped.empty());
  return result;
}

Evaluation evaluate(const Dataset& data, const Model& model, const RunOptions& caller_options) {
  const RunOptions options = model.resolve_options(caller_options);
  const std::vector<std::size_t> held_out_indices = find_held_out_clips(data);
  const Dataset test_data = held_out_indices.empty() ? data : data.select_subset(held_out_indices);
  check_known_classes(test_data, model);
  DescriptorStore store(model.recipe().stages(), options);
  const JobContext context{model.recipe(), options, store};
  RecordingSet set = check_recordings(test_data, context);
  const auto check_leakage = [&] {
    if (options.allow_overlap) return;
    check_no_model_leakage(model.parts().training_fingerprints,
                           list_split_members(set.recordings, model.recipe().stages()));
  };
  check_leakage();
  // Finds near-duplicates, and the videos that fail to decode.
  if (const auto& table_encoder = model.parts().table_encoder) {
    read_recording_tables(set, table_encoder, context);
  } else {
    run_first_pass(set, context);
  }
  if (!data.published || held_out_indices.empty()) check_leakage();

  const Fold test_fold{"all", complement_clip_indices(set.data, {})};
  EvaluationBuilder builder(set, context);
  builder.evaluate_fold(model, test_fold);
  Evaluation result =
      builder.finish({Protocol::kSplit,
                      held_out_indices.empty() ? "A trained model, tested on every clip."
                                               : "A trained model, tested on the held-out split.",
                      {test_fold}});
  result.protocol = "model";
  return result;
}

}  // namespace kinema
