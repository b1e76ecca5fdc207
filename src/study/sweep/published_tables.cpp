#include "study/sweep/published_tables.h"

#include <algorithm>
#include <array>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "kinema/sweep.h"
#include "study/sweep/metric_columns.h"
#include "study/sweep/recipe_comparison.h"

namespace kinema {
namespace {

StudyPlan make_study_plan(PublishedStudy study) {
  constexpr std::array kPlanFactories = {make_filters_study, make_signatures_study,
                                         make_voting_study, make_descriptors_study};
  return kPlanFactories.at(static_cast<std::size_t>(study))();
}

void filter_tables_by_number(std::vector<TablePlan>& tables,
                             const std::vector<std::string>& numbers) {
  std::vector<std::string> available_numbers;
  available_numbers.reserve(tables.size());
  for (const TablePlan& table : tables) available_numbers.push_back(table.number);
  for (const std::string& number : numbers) {
    if (std::ranges::count(available_numbers, number) > 0) continue;
    throw_error(ErrorCode::kInvalidArgument, "this study has no table \"{}\"; it has {}", number,
                format_quoted_list(available_numbers));
  }
  std::erase_if(tables, [&](const TablePlan& table) {
    return !numbers.empty() && std::ranges::count(numbers, table.number) == 0;
  });
}

TablePlan make_additional_rows_table(const RecipeVariant& base,
                                     const std::vector<std::string>& rows) {
  TablePlan table{"", "Further rows", "On the same clips and folds.", {}};
  for (const std::string& row : rows) {
    table.rows.push_back({row, {load_candidate(row, base.with_row(row)).recipe}});
  }
  return table;
}

/// Builds result tables from plans, consuming the comparison's candidates in order.
class ResultTableBuilder {
 public:
  ResultTableBuilder(const RecipeComparison& comparison, Findings& findings)
      : comparison_(comparison), findings_(findings) {}

  void add_table(const TablePlan& plan) {
    const bool is_numbered = !plan.number.empty();
    const std::string title = (is_numbered ? "Table " + plan.number + ": " : "") + plan.title;
    ResultTable table{
        is_numbered ? plan.number : "further", title, plan.caption, {{"name", ""}}, {}};
    add_metric_columns(table);
    for (const auto& [key, name] : plan.published_datasets) {
      table.columns.push_back({"published_" + key, name + "*", ResultTable::Unit::kFraction});
    }
    if (!plan.published_datasets.empty())
      table.caption += " * As published, on the whole of that set.";
    Plot plot{title, "The members of each mean.", plan.x_label, "Mean accuracy per class", {}};
    for (const TablePlan::Row& row : plan.rows) {
      std::vector<double> accuracies = add_row(table, row);
      if (!row.x_values.empty())
        plot.lines.push_back({row.name, row.x_values, std::move(accuracies)});
    }
    findings_.tables.push_back(std::move(table));
    if (!plot.lines.empty()) findings_.plots.push_back(std::move(plot));
  }

 private:
  /// Returns the accuracy of each of the row's recipes.
  std::vector<double> add_row(ResultTable& table, const TablePlan::Row& row) {
    std::vector<ResultTable::Cell>& cells = table.rows.emplace_back(1, row.name);
    const auto recipe_count = static_cast<double>(row.recipes.size());
    std::vector<double> accuracies;
    double accuracy = 0;
    double precision = 0;
    while (accuracies.size() < row.recipes.size()) {
      const Metrics metrics = comparison_.evaluate_candidate(next_candidate_index_++).metrics;
      accuracies.push_back(metrics.mean_class_accuracy);
      accuracy += metrics.mean_class_accuracy / recipe_count;
      precision += metrics.mean_average_precision / recipe_count;
      if (recipe_count == 1) add_metric_cells(table, metrics);
    }
    // A mean over several models has no confidence interval.
    if (recipe_count > 1) cells.insert(cells.end(), {accuracy, {}, {}, precision});
    for (const double percent : row.published_percentages) cells.emplace_back(percent / 100);
    cells.resize(table.columns.size());
    findings_.headline["mean_class_accuracy"][row.name] = accuracy;
    return accuracies;
  }

  const RecipeComparison& comparison_;
  Findings& findings_;
  std::size_t next_candidate_index_ = 0;
};

}  // namespace

Findings rebuild_tables(PublishedStudy study, const Dataset& data,
                        const std::vector<std::string>& tables,
                        const ComparisonOptions& comparison_options, const RunOptions& options) {
  const StudyPlan plan = make_study_plan(study);
  RecipeVariant base =
      comparison_options.recipe ? RecipeVariant{*comparison_options.recipe} : plan.default_variant;
  if (plan.get_required_assignments != nullptr)
    base = base.with_assignments(plan.get_required_assignments(base.load()));
  base = base.with_assignments(comparison_options.assignments);
  const Recipe recipe = base.load();
  std::vector<TablePlan> plans = plan.make_tables(recipe, comparison_options.assignments);
  filter_tables_by_number(plans, tables);
  if (!comparison_options.rows.empty())
    plans.push_back(make_additional_rows_table(base, comparison_options.rows));

  std::vector<CandidateRecipe> candidates;
  for (const TablePlan& table : plans) {
    for (const TablePlan::Row& row : table.rows) {
      for (const Recipe& row_recipe : row.recipes) candidates.push_back({row.name, row_recipe});
    }
  }
  const RecipeComparison comparison(data, candidates, comparison_options.evaluate_options,
                                    RecipeComparison::Scope::kTests, options);

  Findings findings = comparison.make_findings(plan.name, plan.title);
  findings.method.push_back("Varied: " + base.format_options());
  findings.recipe = recipe.to_toml();
  ResultTableBuilder builder(comparison, findings);
  for (const TablePlan& table : plans) builder.add_table(table);
  return findings;
}

}  // namespace kinema
