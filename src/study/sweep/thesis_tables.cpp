// Tables 3.2 to 6.1 of A. H. Shabani's thesis. Accuracies are for Weizmann, KTH and UCF Sports.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/throw_error.h"
#include "recipe/stages.h"
#include "study/sweep/published_tables.h"

namespace kinema {
namespace {

using AssignmentSpan = std::span<const std::string>;

/// The size of a single dictionary for nearest-neighbour classifiers. SVMs use the largest size.
constexpr int kNearestNeighbourWordCount = 200;

struct PublishedFilterResult {
  std::string_view filter;
  std::array<double, 3> single_accuracies;
  std::array<double, 3> voting_accuracies;
};

constexpr PublishedFilterResult kPublishedFilterResults[] = {
    {"gabor", {91.1, 89.7, 73.3}, {95.35, 95.05, 78.7}},
    {"log-gaussian", {91.5, 91.1, 87.3}, {93.02, 93.75, 90.7}},
    {"scale-derivative", {93.5, 90.2, 74.7}, {95.35, 92.8, 82}},
    {"poisson", {93.5, 91.7, 82.7}, {93.02, 93.5, 85.3}},
    {"sinc", {95.5, 94.3, 91.7}, {98, 95.7, 96.7}},
};

TablePlan make_thesis_table(std::string number, std::string title, std::string caption,
                            std::vector<TablePlan::Row> rows) {
  return {std::move(number),
          std::move(title),
          std::move(caption),
          {{"weizmann", "Weizmann"}, {"kth", "KTH"}, {"ucf_sports", "UCF Sports"}},
          std::move(rows)};
}

/// The thesis's setting for Weizmann.
RecipeVariant make_single_classifier_variant() {
  return {"multires-bow",
          {fmt::format("encoder.words={}", kNearestNeighbourWordCount), "encoder.scales=pooled",
           R"(classifier={type="nearest-neighbour"})"}};
}

/// The key `name` in each of the recipe's salient samplers.
std::vector<std::string> list_salient_keys(const Recipe& recipe, std::string_view name) {
  std::vector<std::string> keys;
  for (const SamplerTable& sampler : find_samplers_by_type(recipe, "salient")) {
    keys.push_back(fmt::format("sampler.{}.{}", sampler.name, name));
  }
  if (keys.empty())
    throw_error(ErrorCode::kInvalidRecipe, "{}: this study needs a recipe with salient points",
                recipe.name());
  return keys;
}

Recipe override_salient_key(const Recipe& base, std::string_view name, std::string_view value) {
  std::vector<std::string> assignments = list_salient_keys(base, name);
  for (std::string& key : assignments) key += fmt::format("={}", value);
  return apply_recipe_overrides(base, assignments);
}

void check_salient_key_not_overridden(const Recipe& base, AssignmentSpan assignments,
                                      std::string_view name) {
  for (const std::string& key : list_salient_keys(base, name)) {
    check_not_overridden(assignments, key, "this study");
  }
}

/// `voter` is a settings table from another recipe.
Recipe override_classifier(const Recipe& base, const Settings& voter) {
  Settings settings = Settings::parse(base.to_toml());
  settings.apply_assignment("classifier={}");
  settings.get_table("classifier").inherit_defaults(voter);
  return Recipe::parse(settings.to_toml(), base.name());
}

Recipe override_dictionary_size(const Recipe& base, int word_count) {
  return apply_recipe_overrides(
      base, {"encoder.dictionaries=1", fmt::format("encoder.words={}", word_count)});
}

std::vector<TablePlan::Row> make_filter_rows(
    const Recipe& base, std::array<double, 3> PublishedFilterResult::*published) {
  std::vector<TablePlan::Row> rows;
  for (const PublishedFilterResult& result : kPublishedFilterResults) {
    rows.push_back({std::string(result.filter),
                    {override_salient_key(base, "filter", result.filter)},
                    {(result.*published).begin(), (result.*published).end()}});
  }
  return rows;
}

std::vector<TablePlan::Row> make_signature_rows(const Recipe& base) {
  const auto make_signature_recipe = [&](std::string_view select_scale, const std::string& scales) {
    return apply_recipe_overrides(override_salient_key(base, "select_scale", select_scale),
                                  {"encoder.scales=" + scales});
  };
  return {{"scale-invariant", {make_signature_recipe("true", "pooled")}, {90.2, 89.1, 71.3}},
          {"redundant", {make_signature_recipe("false", "pooled")}, {91.1, 89.7, 73.3}},
          {"multi-resolution", {make_signature_recipe("false", "apart")}, {91.6, 93.4, 75.6}}};
}

std::vector<TablePlan> make_filter_tables(const Recipe& base, AssignmentSpan assignments) {
  check_salient_key_not_overridden(base, assignments, "filter");
  return {make_thesis_table("3.2", "temporal filters", "Only the filter changes.",
                            make_filter_rows(base, &PublishedFilterResult::single_accuracies))};
}

std::vector<TablePlan> make_signature_tables(const Recipe& base, AssignmentSpan assignments) {
  check_salient_key_not_overridden(base, assignments, "select_scale");
  check_not_overridden(assignments, "encoder.scales", "this study");
  return {
      make_thesis_table("4.1", "signatures",
                        "Features at their own scale only; at all scales in one histogram; and in "
                        "a histogram for each scale.",
                        make_signature_rows(base))};
}

/// The voters of a multi-stage vote, each of which is a vote over scales.
Settings get_single_stage_voters(const Recipe& base) {
  Settings settings = Settings::parse(base.to_toml());
  Settings voters = settings.get_table("classifier").get_table("voters");
  const std::vector<std::string> names = voters.list_keys();
  const auto is_vote = [&](const std::string& name) {
    return voters.get_table(name).has_key("voters");
  };
  if (names.empty() || !std::ranges::all_of(names, is_vote) ||
      !settings.get_table("encoder").has_key("dictionaries")) {
    throw_error(ErrorCode::kInvalidRecipe,
                "{}: this study needs a vote of votes on bags of words, as asymmetric-mcs and "
                "asymmetric-mcs-nn are",
                base.name());
  }
  return voters;
}

TablePlan make_single_stage_table(const Recipe& base) {
  Settings voters = get_single_stage_voters(base);
  const std::string name = voters.has_key("rbf") ? "rbf" : voters.list_keys().front();
  Settings members = voters.get_table(name).get_table("voters");
  Settings single_voter = members.get_table(members.list_keys().front());
  const int max_word_count = base.stages().encoder.word_count;
  const int word_count = single_voter.get_string("type", "") == "nearest-neighbour"
                             ? std::min(max_word_count, kNearestNeighbourWordCount)
                             : max_word_count;
  const Recipe single_dictionary_recipe = override_dictionary_size(base, word_count);

  std::vector<TablePlan::Row> rows =
      make_signature_rows(override_classifier(single_dictionary_recipe, single_voter));
  rows.push_back({"vote of scales",
                  {override_classifier(single_dictionary_recipe, voters.get_table(name))},
                  {96.4, 94.2, 77.3}});
  return make_thesis_table(
      "5.1", "one classifier against a vote of the scales",
      fmt::format("With the Gabor filter, {} words, and the voter {}.", word_count, name),
      std::move(rows));
}

TablePlan make_multi_stage_table(const Recipe& base) {
  const int dictionary_count =
      Settings::parse(base.to_toml()).get_table("encoder").get_int("dictionaries", 1, {1, 4096});
  TablePlan table{"5.2",
                  "single-stage votes against their vote",
                  "With the Gabor filter. A single-stage vote is one of the scales, with one voter "
                  "and one size of dictionary.",
                  {},
                  {},
                  "Words"};
  Settings voters = get_single_stage_voters(base);
  std::vector<Recipe> all_recipes;
  for (const std::string& name : voters.list_keys()) {
    TablePlan::Row& row = table.rows.emplace_back(TablePlan::Row{"mean of sizes, " + name, {}});
    for (int size = 1; size <= dictionary_count; ++size) {
      const int word_count =
          std::max(base.stages().encoder.word_count * size / dictionary_count, 1);
      row.recipes.push_back(
          override_classifier(override_dictionary_size(base, word_count), voters.get_table(name)));
      row.x_values.push_back(word_count);
      all_recipes.push_back(row.recipes.back());
    }
  }
  table.rows.push_back({fmt::format("mean of all {}", all_recipes.size()), all_recipes});
  table.rows.push_back({"multi-stage vote", {base}});
  return table;
}

std::vector<TablePlan> make_voting_tables(const Recipe& base, AssignmentSpan assignments) {
  check_salient_key_not_overridden(base, assignments, "filter");
  const Recipe cuboids = override_salient_key(base, "filter", "gabor");
  return {make_single_stage_table(cuboids), make_multi_stage_table(cuboids),
          make_thesis_table("6.1", "temporal filters in the multi-stage vote",
                            "Only the filter changes.",
                            make_filter_rows(base, &PublishedFilterResult::voting_accuracies))};
}

}  // namespace

StudyPlan make_filters_study() {
  return {"filters", "Temporal filters, after Shabani", make_single_classifier_variant(),
          make_filter_tables};
}

StudyPlan make_signatures_study() {
  return {"signatures", "Signatures, after Shabani", make_single_classifier_variant(),
          make_signature_tables};
}

StudyPlan make_voting_study() {
  return {
      "voting", "Votes of classifiers, after Shabani", {"asymmetric-mcs-nn"}, make_voting_tables};
}

}  // namespace kinema
