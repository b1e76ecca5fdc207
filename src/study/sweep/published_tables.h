#pragma once

#include <string>
#include <vector>

#include "study/sweep/variant.h"

namespace kinema {

/// A published table and the recipes that reproduce it.
struct TablePlan {
  struct Row {
    /// Unique within the study, except among rows with identical recipes.
    std::string name;
    /// The row reports the mean of their metrics.
    std::vector<Recipe> recipes;
    /// One per entry of `published_datasets`, in percent as printed.
    std::vector<double> published_percentages{};
    /// With several recipes, the x coordinate of each in the table's plot.
    std::vector<double> x_values{};
  };

  std::string number;
  std::string title;
  std::string caption;
  /// The key and title of each dataset for which the paper reports results.
  std::vector<std::pair<std::string, std::string>> published_datasets;
  std::vector<Row> rows{};
  /// The axis label for the rows' `x_values`.
  std::string x_label{};
};

struct StudyPlan {
  std::string name;
  std::string title;
  /// The base recipe when the user specifies none.
  RecipeVariant default_variant;
  /// Throws if a row would override one of the user's `assignments`.
  std::vector<TablePlan> (*make_tables)(const Recipe& base,
                                        std::span<const std::string> assignments);
  /// The overrides that `base` requires before all rows can be derived from it.
  std::vector<std::string> (*get_required_assignments)(const Recipe& base) = nullptr;
};

StudyPlan make_filters_study();
StudyPlan make_signatures_study();
StudyPlan make_voting_study();
StudyPlan make_descriptors_study();

inline Recipe apply_recipe_overrides(const Recipe& base,
                                     const std::vector<std::string>& assignments) {
  return Recipe::parse(base.to_toml(), base.name(), assignments);
}

}  // namespace kinema
