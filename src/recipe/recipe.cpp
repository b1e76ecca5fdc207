#include "kinema/recipe.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "core/throw_error.h"
#include "recipe/stages.h"
#include "sources/feature_source.h"
#include "store/file.h"

namespace kinema {
namespace {

void check_recipe_size(std::uintmax_t bytes, const std::string& name) {
  constexpr std::uintmax_t kMaxMegabytes = 4;
  if (bytes <= kMaxMegabytes << 20) return;
  throw_error(ErrorCode::kLimitExceeded, "{}: not a recipe, which has at most {} MB", name,
              kMaxMegabytes);
}

Settings parse_recipe(std::string_view toml, const std::string& name) {
  check_recipe_size(toml.size(), name);
  return Settings::parse(toml, name);
}

/// Validates a setting for which 0 selects the video's own value.
template <class Number>
Number require_zero_or_at_least(Settings& settings, std::string_view key, Number value,
                                Number min_value) {
  if (value != 0 && value < min_value)
    settings.reject_value(key, fmt::format("must be 0, or at least {}", min_value));
  return value;
}

std::string read_recipe_file(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) {
    std::vector<std::string_view> names;
    for (const BuiltInRecipe& recipe : list_built_in_recipes()) names.push_back(recipe.name);
    throw_error(ErrorCode::kInvalidRecipe,
                "{}: neither a recipe file ({}) nor a built-in recipe ({})", path, error.message(),
                fmt::join(names, ", "));
  }
  check_recipe_size(size, path);
  std::string text(size, '\0');
  File::open(path, O_RDONLY).read(std::as_writable_bytes(std::span(text)));
  return text;
}

}  // namespace

WorkingFormat::WorkingFormat(Settings settings)
    : area(require_zero_or_at_least(settings, "area",
                                    settings.get_int("area", 160 * 120, {0, kMaxArea}), kMinArea)),
      rate(require_zero_or_at_least(settings, "rate",
                                    settings.get_double("rate", 25, {0, kMaxRate}), kMinRate)),
      rough_decoding(settings.get_bool("rough_decoding", false)),
      auto_exposure(settings.get_bool("auto_exposure", false)),
      zoom(settings.get_double("zoom", 1, {1, 16})),
      zoom_fill(settings.get_double("zoom_fill", 0.5, {0, 1})) {}

Recipe::Stages::Stages(Settings settings, std::string recipe_name)
    : name(std::move(recipe_name)),
      format(settings.get_table("video")),
      features(settings),
      encoder(settings.get_table("encoder")),
      classifier(read_classifier(settings.get_table("classifier"))),
      mirroring(static_cast<Mirroring>(
          settings.get_table("training").get_choice_index("mirror", "off", {"off", "on", "auto"}))),
      scan_window_seconds(settings.get_table("scan").get_double("window", 1, {0.1, 30})),
      scan_model(static_cast<ScanModel>(settings.get_table("scan").get_choice_index(
          "model", "window", {"window", "context", "auto"}))) {
  if (settings.has_key("source")) {
    create_sources(settings.get_table("source"), features);  // Checks and completes their keys.
    sources_toml = settings.get_table("source").to_toml();
  }
  if (scan_model != ScanModel::kWindow && sources_toml.empty()) {
    settings.get_table("scan").reject_value(
        "model", "must be \"window\" unless the recipe has a [source.NAME] table");
  }
  settings.reject_unread_keys();
  if (format.zoom > 1 && features.plan.needs_frames) {
    settings.get_table("video").reject_value(
        "zoom", "must be 1 with salient points: their filters detect a change of view as motion");
  }
  for (const Channel& channel : features.channels) {
    if (encoder.scale_mode != ScaleMode::kPooled && channel.scale_counts()[0] == 0) {
      settings.get_table("encoder").reject_value(
          "scales", fmt::format("that needs channel.{}.scale to be true", channel.name()));
    }
    if (mirroring != Mirroring::kOff && !channel.has_mirror()) {
      settings.get_table("training")
          .reject_value("mirror",
                        fmt::format("must be \"off\" unless each row of channel.{}.space, read "
                                    "backwards, is one of its rows or their negatives",
                                    channel.name()));
    }
  }
  toml = settings.to_toml();
  // A model stores this TOML, so it must also be within the limits, or the model could not be
  // loaded.
  parse_recipe(toml, name + ", with its defaults");
  const auto format_table = [&](std::string_view table) {
    return fmt::format("[{}]\n{}\n", table, settings.get_table(table).to_toml());
  };
  steps_toml = format_table("video") + format_table("flow") + format_table("tiles");
  features_toml = steps_toml + format_table("sampler") + format_table("channel");
}

std::vector<SamplerTable> find_samplers_by_type(const Recipe& recipe, std::string_view type) {
  Settings samplers = Settings::parse(recipe.to_toml()).get_table("sampler");
  std::vector<SamplerTable> matching_samplers;
  for (std::size_t index = 0; const std::string& name : samplers.list_keys()) {
    if (samplers.get_table(name).get_string("type", "") == type)
      matching_samplers.push_back({index, name, samplers.get_table(name)});
    ++index;
  }
  return matching_samplers;
}

const std::vector<BuiltInRecipe>& list_built_in_recipes() {
  static const std::vector<BuiltInRecipe> recipes = {
#include "built_in_recipes.inc"
  };
  return recipes;
}

Recipe Recipe::load(const std::string& name_or_file, const std::vector<std::string>& assignments) {
  const auto found = std::ranges::find(list_built_in_recipes(), name_or_file, &BuiltInRecipe::name);
  if (found != list_built_in_recipes().end()) return parse(found->toml, name_or_file, assignments);
  // Models store the name and are shared, so the name excludes the user's directories.
  return parse(read_recipe_file(name_or_file), std::filesystem::path(name_or_file).filename(),
               assignments);
}

Recipe Recipe::parse(std::string_view toml, const std::string& name,
                     const std::vector<std::string>& assignments) {
  Settings settings = parse_recipe(toml, name);
  for (const std::string& assignment : assignments) settings.apply_assignment(assignment);
  return Recipe(std::make_shared<const Stages>(settings, name));
}

const std::string& Recipe::name() const { return stages_->name; }

const std::string& Recipe::to_toml() const { return stages_->toml; }

}  // namespace kinema
