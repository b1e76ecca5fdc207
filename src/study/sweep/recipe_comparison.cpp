#include "study/sweep/recipe_comparison.h"

#include <algorithm>
#include <map>

#include "core/throw_error.h"
#include "study/sweep/inner_folds.h"
#include "study/sweep/sweep_scheduler.h"

namespace kinema {

RecipeComparison::RecipeComparison(const Dataset& data, std::span<const CandidateRecipe> candidates,
                                   const EvaluateOptions& evaluate_options, Scope scope,
                                   const RunOptions& options) {
  const auto build_plans = [&](const Dataset& clips, std::span<const std::string> content_hashes) {
    plan_ = plan_folds(clips, evaluate_options, options.seed, content_hashes);
    inner_plans_.clear();
    if (scope == Scope::kTests) return;
    for (const Fold& fold : plan_.folds) {
      inner_plans_.push_back(plan_inner_folds(clips, fold, options.seed, content_hashes));
    }
  };
  // Plan on all clips first, so that an invalid protocol is rejected before any video is read.
  Dataset arranged_data = prepare_for_protocol(data, evaluate_options, *options.observer);
  build_plans(arranged_data, {});

  std::vector<CandidateRecipe> distinct;
  std::map<std::string, std::size_t> index_by_toml;
  std::map<std::size_t, std::string> requested_toml_by_index;
  for (const auto& [name, requested] : candidates) {
    const Recipe recipe = apply_protocol_overrides(plan_.protocol, requested);
    const auto [entry, is_new] = index_by_toml.emplace(recipe.to_toml(), distinct.size());
    if (is_new) distinct.push_back({name, recipe});
    if (requested_toml_by_index.emplace(entry->second, requested.to_toml()).first->second !=
        requested.to_toml()) {
      throw_error(
          ErrorCode::kInvalidArgument,
          "{}: this protocol always trains on mirror images, so training.mirror cannot vary", name);
    }
    recipe_indices_.push_back(entry->second);
  }

  SweepScheduler scheduler(std::move(arranged_data), distinct, options, [&](RecordingSet& set) {
    if (!has_fixed_splits(plan_.protocol)) link_near_duplicates(set.recordings);
    build_plans(set.data, set.list_content_keys());
    std::vector<Fold> folds = list_all_folds();
    for (const Fold& fold : folds) {
      for (const CandidateRecipe& candidate : distinct)
        candidate.recipe.stages().check_clip_count(fold.train.size());
    }
    return folds;
  });
  warn_of_possible_leakage(plan_, *options.observer);
  data_ = scheduler.recording_set().data;
  skipped_ = scheduler.recording_set().skipped;
  fold_results_ = std::move(scheduler).run();
}

std::vector<Fold> RecipeComparison::list_all_folds() const {
  std::vector<Fold> folds = plan_.folds;
  for (const FoldPlan& inner : inner_plans_) {
    folds.insert(folds.end(), inner.folds.begin(), inner.folds.end());
  }
  return folds;
}

Evaluation RecipeComparison::evaluate_candidate(std::size_t candidate) const {
  return evaluate_candidate(std::vector(plan_.folds.size(), candidate));
}

Evaluation RecipeComparison::evaluate_candidate(std::span<const std::size_t> candidates) const {
  std::vector<FoldResult> selected_results;
  for (const std::size_t candidate : candidates) {
    selected_results.push_back(fold_results_[recipe_indices_[candidate]][selected_results.size()]);
  }
  return summarise_folds(data_, plan_, data_.classes, selected_results, skipped_);
}

Metrics RecipeComparison::compute_validation_metrics(std::size_t candidate,
                                                     std::size_t fold) const {
  std::size_t first_index = plan_.folds.size();
  for (const FoldPlan& preceding_plan : std::span(inner_plans_).first(fold))
    first_index += preceding_plan.folds.size();
  const FoldPlan& inner = inner_plans_[fold];
  const auto inner_results =
      std::span(fold_results_[recipe_indices_[candidate]]).subspan(first_index, inner.folds.size());
  return summarise_folds(data_, inner, data_.classes, inner_results, {}).metrics;
}

Findings RecipeComparison::make_findings(std::string study, std::string title) const {
  const Evaluation evaluation = evaluate_candidate(0);
  Findings findings;
  findings.study = std::move(study);
  findings.title = std::move(title);
  findings.method = {"Data: " + evaluation.data_description + ".",
                     "Groups: " + evaluation.grouping_description,
                     "Protocol: " + evaluation.protocol_description};
  findings.skipped = skipped_;
  return findings;
}

}  // namespace kinema
