#include "kinema/sweep.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/throw_error.h"
#include "kinema/text.h"
#include "study/sweep/metric_columns.h"
#include "study/sweep/recipe_comparison.h"
#include "study/sweep/variant.h"

namespace kinema {
namespace {

constexpr std::size_t kMaxGridPoints = 1000;

struct GridPoint {
  std::string name;
  RecipeVariant variant;
};

/// The Cartesian product of `grid`, with the last key varying fastest, then the additional rows.
std::vector<GridPoint> expand_grid(const std::vector<std::string>& grid,
                                   const ComparisonOptions& comparison_options) {
  const RecipeVariant base{comparison_options.recipe.value_or("default"),
                           comparison_options.assignments};
  std::vector<std::vector<std::string>> combinations(1);
  for (const std::string& axis : grid) {
    const std::size_t equals_position = axis.find('=');
    if (equals_position == 0 || equals_position == std::string::npos) {
      throw_error(ErrorCode::kInvalidArgument,
                  "\"{}\" must have the form KEY=A,B,C, as in encoder.words=32,64,128", axis);
    }
    const std::string key = axis.substr(0, equals_position);
    check_not_overridden(base.with_assignments(combinations.front()).assignments, key, "the grid");
    const std::vector<std::string> values =
        split_top_level_commas(axis.substr(equals_position + 1));
    if (combinations.size() * values.size() > kMaxGridPoints) {
      throw_error(ErrorCode::kLimitExceeded, "the grid has more than {} points, the maximum",
                  kMaxGridPoints);
    }
    for (const auto& prefix : std::exchange(combinations, {})) {
      for (const std::string& value : values) {
        combinations.emplace_back(prefix).push_back(fmt::format("{}={}", key, value));
      }
    }
  }
  std::vector<GridPoint> points;
  points.reserve(combinations.size() + comparison_options.rows.size());
  for (const auto& overrides : combinations) {
    points.push_back({grid.empty() ? base.recipe : fmt::format("{}", fmt::join(overrides, " ")),
                      base.with_assignments(overrides)});
  }
  for (const std::string& row : comparison_options.rows)
    points.push_back({row, base.with_row(row)});
  return points;
}

/// The ranking key of a grid point: the primary metric, then the tie-breaker.
using ValidationScore = std::pair<double, double>;

/// The validation score of each grid point in `fold`.
std::vector<ValidationScore> compute_validation_scores(const RecipeComparison& comparison,
                                                       std::size_t fold, std::size_t point_count,
                                                       bool rank_by_precision) {
  std::vector<ValidationScore> validation_scores;
  for (std::size_t point = 0; point < point_count; ++point) {
    const Metrics metrics = comparison.compute_validation_metrics(point, fold);
    ValidationScore& score =
        validation_scores.emplace_back(metrics.mean_class_accuracy, metrics.mean_average_precision);
    if (rank_by_precision) std::swap(score.first, score.second);
  }
  return validation_scores;
}

/// Ties go to the lowest index. Scores are rounded to 1e-9, so that rounding error breaks no tie.
std::size_t find_best_score_index(std::span<const ValidationScore> validation_scores) {
  const auto round_score = [](const ValidationScore& score) {
    return ValidationScore(std::round(score.first * 1e9), std::round(score.second * 1e9));
  };
  return std::ranges::max_element(validation_scores, {}, round_score) - validation_scores.begin();
}

struct ModelSelection {
  /// For each fold, the index of the grid point with the best validation score.
  std::vector<std::size_t> best_point_by_fold;
  /// For each grid point, the mean over the folds.
  std::vector<ValidationScore> validation_scores;
};

ModelSelection select_grid_points(const RecipeComparison& comparison, std::size_t point_count,
                                  bool rank_by_precision) {
  const std::size_t fold_count = comparison.plan().folds.size();
  ModelSelection selection{{}, std::vector<ValidationScore>(point_count)};
  for (std::size_t fold = 0; fold < fold_count; ++fold) {
    const std::vector<ValidationScore> validation_scores =
        compute_validation_scores(comparison, fold, point_count, rank_by_precision);
    selection.best_point_by_fold.push_back(find_best_score_index(validation_scores));
    for (std::size_t point = 0; point < point_count; ++point) {
      selection.validation_scores[point].first += validation_scores[point].first / fold_count;
      selection.validation_scores[point].second += validation_scores[point].second / fold_count;
    }
  }
  return selection;
}

ResultTable make_grid_points_table(const RecipeComparison& comparison,
                                   std::span<const GridPoint> points,
                                   const ModelSelection& selection) {
  using enum ResultTable::Unit;
  ResultTable table{"points",
                    "Each point",
                    "Validation chooses. The figures after it are of the test clips, and the best "
                    "of those overstates what new clips would get.",
                    {{"point", "Point", kText},
                     {"folds_won", "Folds won", kCount},
                     {"validation", "Validation", kFraction}},
                    {}};
  add_metric_columns(table);
  for (std::size_t index = 0; index < points.size(); ++index) {
    table.rows.push_back(
        {points[index].name,
         static_cast<double>(std::ranges::count(selection.best_point_by_fold, index)),
         selection.validation_scores[index].first});
    add_metric_cells(table, comparison.evaluate_candidate(index).metrics);
  }
  return table;
}

ResultTable make_nested_test_table(const Metrics& metrics) {
  ResultTable table{"test",
                    "What to expect of this search",
                    "Each fold's test clips were judged by the point that won without them.",
                    {},
                    {{}}};
  add_metric_columns(table);
  add_metric_cells(table, metrics);
  return table;
}

}  // namespace

Findings sweep(const Dataset& data, const std::vector<std::string>& grid,
               const ComparisonOptions& comparison_options, const RunOptions& options) {
  const std::vector<GridPoint> points = expand_grid(grid, comparison_options);
  std::vector<CandidateRecipe> candidates;
  candidates.reserve(points.size());
  for (const auto& [name, variant] : points) candidates.push_back(load_candidate(name, variant));
  const RecipeComparison comparison(data, candidates, comparison_options.evaluate_options,
                                    RecipeComparison::Scope::kTestsAndValidation, options);

  const bool rank_by_precision =
      std::ranges::any_of(data.clips, [](const Clip& clip) { return clip.labels.size() > 1; });
  const ModelSelection selection = select_grid_points(comparison, points.size(), rank_by_precision);
  const std::size_t best_index = find_best_score_index(selection.validation_scores);
  const Metrics nested_test_metrics =
      comparison.evaluate_candidate(selection.best_point_by_fold).metrics;

  Findings findings = comparison.make_findings(
      "sweep", "A sweep of " + format_count(points.size(), "point", "points"));
  findings.method.push_back(
      fmt::format("Choice: each fold takes the point with the best {} on {}.",
                  rank_by_precision ? "mean average precision" : "mean accuracy per class",
                  comparison.inner_plans().front().description));
  findings.tables = {
      make_grid_points_table(comparison, points, selection),
      make_nested_test_table(nested_test_metrics),
      {"winner",
       "The winner",
       "It has the best validation, as a mean over the folds. Train with these options.",
       {{"options", "Options"}},
       {{points[best_index].variant.format_options()}}}};
  findings.headline["mean_class_accuracy"]["winners"] = nested_test_metrics.mean_class_accuracy;
  for (std::size_t index = 0; index < points.size(); ++index) {
    findings.headline["validation"][points[index].name] = selection.validation_scores[index].first;
  }
  findings.recipe = candidates[best_index].recipe.to_toml();
  return findings;
}

}  // namespace kinema
