#include "features/feature_options.h"

#include <fmt/format.h>

#include <algorithm>

namespace kinema {
namespace {

constexpr std::size_t kMaxTableCount = 64;

/// Table names become part of the array names in output files.
bool is_valid_table_name(std::string_view name) {
  constexpr std::string_view kAllowedCharacters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  return !name.empty() && name.size() <= 64 &&
         name.find_first_not_of(kAllowedCharacters) == name.npos;
}

std::vector<std::string> read_table_names(Settings& recipe, std::string_view key) {
  std::vector<std::string> names = recipe.get_table(key).list_keys();
  if (names.empty() || names.size() > kMaxTableCount) {
    recipe.reject_value(
        key, fmt::format("must hold from 1 to {} tables [{}.NAME]", kMaxTableCount, key));
  }
  for (const std::string& name : names) {
    if (!is_valid_table_name(name)) {
      recipe.get_table(key).reject_value(name,
                                         "its name must be up to 64 letters, digits, - and _");
    }
  }
  return names;
}

int get_max_limit(const FeatureOptions& options, int TubeLimits::*limit) {
  int max_value = 0;
  for (const auto& sampler : options.samplers)
    max_value = std::max(max_value, sampler->get_limits().*limit);
  return max_value;
}

}  // namespace

FeatureOptions::FeatureOptions(Settings recipe, MapPlan base_plan)
    : flow(recipe.get_table("flow")),
      resampled_frames_per_step(recipe.get_table("tiles").get_int("ticks", 3, {1, 60})),
      level_factor(
          recipe.get_table("tiles").get_double("scale_factor", kDefaultLevelFactor, {0.25, 0.99})),
      plan(std::move(base_plan)) {
  const std::vector<std::string> sampler_names = read_table_names(recipe, "sampler");
  for (const std::string& name : sampler_names) {
    samplers.push_back(read_sampler(recipe.get_table("sampler").get_table(name), level_factor));
    (samplers.back()->get_limits().reads_frames ? plan.needs_frames : plan.needs_motion) = true;
  }
  plan.level_count = std::max(plan.level_count, get_max_limit(*this, &TubeLimits::level_count));
  for (const std::string& name : read_table_names(recipe, "channel")) {
    Settings table = recipe.get_table("channel").get_table(name);
    const std::size_t sampler_index = table.get_choice_index(
        "sampler", sampler_names.front(), {sampler_names.begin(), sampler_names.end()});
    channels.emplace_back(name, sampler_index, table, samplers[sampler_index]->get_limits(), plan);
  }
  for (std::size_t sampler_index = 0; sampler_index < samplers.size(); ++sampler_index) {
    if (std::ranges::count(channels, sampler_index, &Channel::sampler_index) == 0) {
      recipe.get_table("sampler").reject_value(
          sampler_names[sampler_index],
          "no channel uses it; remove it, or name it as a channel's sampler");
    }
  }
}

bool FeatureOptions::has_first_pass() const {
  return std::ranges::any_of(
      samplers, [](const auto& factory) { return factory->get_limits().has_first_pass; });
}

int FeatureOptions::get_history_step_count() const {
  return get_max_limit(*this, &TubeLimits::history_step_count);
}

int FeatureOptions::get_min_step_count() const {
  return get_max_limit(*this, &TubeLimits::min_step_count);
}

int FeatureOptions::get_min_side_pixels() const {
  return get_max_limit(*this, &TubeLimits::min_side_tiles) * simd::TileMap::kTileSide;
}

}  // namespace kinema
