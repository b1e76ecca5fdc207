#include "study/sweep/variant.h"

#include "core/throw_error.h"
#include "dataset/text.h"
#include "kinema/text.h"
#include "recipe/stages.h"

namespace kinema {

RecipeVariant RecipeVariant::with_assignments(
    std::span<const std::string> extra_assignments) const {
  RecipeVariant result = *this;
  result.assignments.insert(result.assignments.end(), extra_assignments.begin(),
                            extra_assignments.end());
  return result;
}

RecipeVariant RecipeVariant::with_row(std::string_view row) const {
  const std::vector<std::string> items = split_top_level_commas(row);
  if (items.front().find('=') != std::string::npos) return with_assignments(items);
  return RecipeVariant{items.front()}.with_assignments(std::span(items).subspan(1));
}

std::string RecipeVariant::format_options() const {
  std::string text = "--recipe " + quote_for_shell(recipe);
  for (const std::string& assignment : assignments) text += " --set " + quote_for_shell(assignment);
  return text;
}

CandidateRecipe load_candidate(const std::string& name, const RecipeVariant& variant) {
  try {
    const Recipe recipe = variant.load();
    const auto is_source_key = [](const std::string& assignment) {
      return assignment.starts_with("source.");
    };
    if (recipe.stages().scan_model == ScanModel::kContext ||
        std::ranges::any_of(variant.assignments, is_source_key)) {
      throw_error(ErrorCode::kInvalidRecipe,
                  "a study compares clip classifiers, so scan.model = context and the source keys "
                  "do not apply");
    }
    return {name, recipe};
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(name + ':')) throw;
    throw_error(ErrorCode::kInvalidRecipe, "{}: {}", name, error.what());
  }
}

std::vector<std::string> split_top_level_commas(std::string_view text) {
  std::vector<std::string> items(1);
  int depth = 0;
  char quote = 0;
  for (const char character : text) {
    if (quote != 0) {
      if (character == quote) quote = 0;
    } else if (character == '"' || (character == '\'' && depth > 0)) {
      quote = character;
    } else if (character == '{' || character == '[') {
      ++depth;
    } else if (character == '}' || character == ']') {
      --depth;
    } else if (character == ',' && depth == 0) {
      items.emplace_back();
      continue;
    }
    items.back() += character;
  }
  if (depth != 0 || quote != 0)
    throw_error(ErrorCode::kInvalidArgument, "the list \"{}\" has an unmatched bracket or quote",
                text);
  for (std::string& item : items) {
    item = std::string(trim_whitespace(item));
    if (item.empty())
      throw_error(ErrorCode::kInvalidArgument, "the list \"{}\" has an empty item", text);
  }
  return items;
}

void check_not_overridden(std::span<const std::string> assignments, std::string_view key,
                          std::string_view overrider) {
  for (const std::string_view assignment : assignments) {
    if (assignment.starts_with(key) && assignment.find_first_of(".=", key.size()) == key.size()) {
      throw_error(ErrorCode::kInvalidArgument, "{} would have no effect, because {} sets {}",
                  assignment, overrider, key);
    }
  }
}

}  // namespace kinema
