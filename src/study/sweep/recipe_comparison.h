#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/evaluation_summary.h"
#include "kinema/findings.h"
#include "study/sweep/variant.h"

namespace kinema {

/// The results of several recipes on the same clips and folds.
class RecipeComparison {
 public:
  enum class Scope { kTests, kTestsAndValidation };

  /// Trains and tests every candidate, or loads the results from the cache.
  RecipeComparison(const Dataset& data, std::span<const CandidateRecipe> candidates,
                   const EvaluateOptions& evaluate_options, Scope scope, const RunOptions& options);

  const FoldPlan& plan() const { return plan_; }
  /// For each fold of `plan`, the inner split of its training clips. Empty for Scope::kTests.
  const std::vector<FoldPlan>& inner_plans() const { return inner_plans_; }

  /// The result of `evaluate`, without scan metrics.
  Evaluation evaluate_candidate(std::size_t candidate) const;
  /// The same, with one candidate index per fold.
  Evaluation evaluate_candidate(std::span<const std::size_t> candidates) const;
  /// The metrics over the inner folds of `fold`.
  Metrics compute_validation_metrics(std::size_t candidate, std::size_t fold) const;

  /// Returns Findings with descriptions of the data and protocol, and the skipped clips.
  Findings make_findings(std::string study, std::string title) const;

 private:
  /// The folds of `plan_`, followed by those of each inner plan.
  std::vector<Fold> list_all_folds() const;

  Dataset data_;
  std::vector<SkippedClip> skipped_;
  FoldPlan plan_;
  std::vector<FoldPlan> inner_plans_;
  /// For each candidate, an index into `fold_results_`. Identical recipes have the same index.
  std::vector<std::size_t> recipe_indices_;
  /// Indexed by recipe, then by fold in the order of `list_all_folds`.
  std::vector<std::vector<FoldResult>> fold_results_;
};

}  // namespace kinema
