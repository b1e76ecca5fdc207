#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kinema/recipe.h"

namespace kinema {

/// A recipe name or file path, with `KEY=VALUE` overrides.
struct RecipeVariant {
  std::string recipe;
  std::vector<std::string> assignments{};

  RecipeVariant with_assignments(std::span<const std::string> extra_assignments) const;
  /// Applies `row`, an entry of ComparisonOptions::rows, which may also name another recipe.
  RecipeVariant with_row(std::string_view row) const;

  Recipe load() const { return Recipe::load(recipe, assignments); }
  /// Returns `--recipe NAME --set KEY=VALUE`, quoted for a shell.
  std::string format_options() const;
};

/// One of the recipes in a comparison.
struct CandidateRecipe {
  /// Used in messages.
  std::string name;
  Recipe recipe;
};

/// Loads `variant`. If the recipe is invalid, the error message starts with `name`.
CandidateRecipe load_candidate(const std::string& name, const RecipeVariant& variant);

/// Splits at the commas that are outside quotes, braces and brackets, and trims each item.
std::vector<std::string> split_top_level_commas(std::string_view text);

/// Throws if setting `key` would override one of `assignments`. `overrider` names the source of
/// `key` in the message.
void check_not_overridden(std::span<const std::string> assignments, std::string_view key,
                          std::string_view overrider);

}  // namespace kinema
