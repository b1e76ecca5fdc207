#include "render/plan.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/throw_error.h"
#include "dataset/seconds.h"
#include "dataset/text.h"
#include "model/model_parts.h"
#include "render/attribution.h"

namespace kinema {
namespace {

std::string_view get_overlay_name(Overlay overlay) {
  return kOverlayNames[static_cast<int>(overlay)];
}

}  // namespace

std::vector<Overlay> parse_overlays(std::string_view names) {
  std::vector<Overlay> overlays;
  for (const std::string_view name : split_string(names, ',')) {
    const auto* found = std::ranges::find(kOverlayNames, name);
    if (found == kOverlayNames.end()) {
      throw_error(ErrorCode::kInvalidArgument, "'{}' is not one of {}", name,
                  fmt::join(kOverlayNames, ", "));
    }
    overlays.push_back(static_cast<Overlay>(found - kOverlayNames.begin()));
  }
  if (overlays.empty()) throw_error(ErrorCode::kInvalidArgument, "the overlay list is empty");
  return overlays;
}

double parse_time(std::string_view text) {
  if (const std::optional<double> seconds = parse_seconds(text)) return *seconds;
  throw_error(ErrorCode::kInvalidArgument, "'{}' is not a time, such as 83.5 or 1:23.5", text);
}

std::vector<std::string_view> RenderResult::list_overlay_names() const {
  std::vector<std::string_view> names(overlays.size());
  std::ranges::transform(overlays, names.begin(), get_overlay_name);
  return names;
}

namespace overlay {
namespace {

using enum Overlay;

bool is_model_required(Overlay overlay) { return overlay == kLabels || overlay == kEvidence; }

bool can_compute_overlay(const Recipe& recipe, Overlay overlay) {
  if (overlay == kFlow) return recipe.stages().features.plan.needs_motion;
  return !find_samplers_by_type(recipe, overlay == kTracks ? "trajectories" : "salient").empty();
}

Recipe load_builtin_recipe(Overlay overlay) {
  if (overlay == kFlow) return Recipe::load("default");
  return Recipe::load(overlay == kTracks ? "dense-trajectories" : "asymmetric-mcs");
}

std::vector<Overlay> select_default_overlays(const RenderOptions& render_options,
                                             Observer& observer) {
  if (render_options.model) {
    if (render_options.label) return {kEvidence};
    const auto unsupported_reason = find_attribution_error(render_options.model->parts());
    if (!unsupported_reason) return {kEvidence, kLabels};
    observer.warn(
        fmt::format("the model's labels are shown without evidence: {}", *unsupported_reason));
    return {kLabels};
  }
  if (!render_options.recipe || can_compute_overlay(*render_options.recipe, kPoints))
    return {kEnergy, kPoints};
  return {can_compute_overlay(*render_options.recipe, kTracks) ? kTracks : kFlow};
}

void validate_model_options(const RenderOptions& render_options,
                            const std::vector<Overlay>& overlays) {
  const bool shows_evidence = std::ranges::count(overlays, kEvidence) > 0;
  if (const auto first = std::ranges::find_if(overlays, is_model_required);
      first != overlays.end()) {
    if (!render_options.model)
      throw_error(ErrorCode::kInvalidArgument, "showing {} needs a model",
                  get_overlay_name(*first));
  } else if (render_options.model && render_options.recipe) {
    throw_error(ErrorCode::kInvalidArgument,
                "no selected overlay uses the model: add labels or evidence");
  }
  if (const auto unsupported_reason =
          shows_evidence ? find_attribution_error(render_options.model->parts()) : std::nullopt) {
    throw_error(ErrorCode::kInvalidArgument, "this model does not support the evidence overlay: {}",
                *unsupported_reason);
  }
  if (!render_options.label) return;
  if (!shows_evidence)
    throw_error(
        ErrorCode::kInvalidArgument,
        "a label selects the class of the evidence overlay, but that overlay is not selected");
  if (std::ranges::count(render_options.model->classes(), *render_options.label) == 0) {
    throw_error(ErrorCode::kInvalidArgument, "the model has no class '{}'; it has {}",
                *render_options.label, fmt::join(render_options.model->classes(), ", "));
  }
}

/// An `assignment` to a sampler or channel applies only to a `recipe` that has that table.
bool is_assignment_applicable(const Recipe& recipe, std::string_view assignment) {
  if (!assignment.starts_with("sampler.") && !assignment.starts_with("channel.")) return true;
  const std::string_view table = assignment.substr(0, assignment.find('.', sizeof "sampler"));
  return recipe.to_toml().find(fmt::format("[{}]", table)) != std::string::npos;
}

Recipe apply_assignments(const Recipe& recipe, const std::vector<std::string>& assignments) {
  return Recipe::parse(recipe.to_toml(), recipe.name(), assignments);
}

/// Applies each assignment to the recipes for which it is applicable. If there are none, it is
/// applied to all, so the first recipe reports the error.
void apply_layer_assignments(const std::vector<std::string>& assignments,
                             std::vector<PlannedLayer>& layers) {
  const auto is_applicable_to_any_layer = [&](const std::string& assignment) {
    return std::ranges::any_of(layers, [&](const PlannedLayer& layer) {
      return layer.recipe && is_assignment_applicable(*layer.recipe, assignment);
    });
  };
  for (PlannedLayer& layer : layers) {
    std::optional<Recipe>& recipe = layer.recipe;
    if (!recipe) continue;
    std::vector<std::string> applicable_assignments;
    std::ranges::copy_if(assignments, std::back_inserter(applicable_assignments),
                         [&](const std::string& assignment) {
                           return is_assignment_applicable(*recipe, assignment) ||
                                  !is_applicable_to_any_layer(assignment);
                         });
    recipe = apply_assignments(*recipe, applicable_assignments);
    if (!can_compute_overlay(*recipe, layer.overlay)) {
      throw_error(ErrorCode::kInvalidArgument,
                  "after the assignments, the recipe {} does not compute the {} overlay",
                  recipe->name(), get_overlay_name(layer.overlay));
    }
  }
}

Recipe select_overlay_recipe(Overlay overlay, const RenderOptions& render_options,
                             Observer& observer) {
  if (!render_options.recipe && !render_options.model) return load_builtin_recipe(overlay);
  const Recipe& requested_recipe =
      render_options.recipe ? *render_options.recipe : render_options.model->recipe();
  if (can_compute_overlay(requested_recipe, overlay)) return requested_recipe;
  Recipe fallback = load_builtin_recipe(overlay);
  observer.warn(fmt::format("the recipe {} does not compute {}, so that overlay uses the recipe {}",
                            requested_recipe.name(), get_overlay_name(overlay), fallback.name()));
  return fallback;
}

}  // namespace

std::vector<PlannedLayer> plan_layers(const RenderOptions& render_options, Observer& observer) {
  std::vector<Overlay> overlays = render_options.overlays.empty()
                                      ? select_default_overlays(render_options, observer)
                                      : render_options.overlays;
  std::ranges::sort(overlays);
  overlays.erase(std::unique(overlays.begin(), overlays.end()), overlays.end());
  validate_model_options(render_options, overlays);
  if (std::ranges::all_of(overlays, is_model_required) &&
      (render_options.recipe || !render_options.assignments.empty())) {
    throw_error(ErrorCode::kInvalidArgument,
                "labels and evidence use the model's recipe, which cannot be changed");
  }
  std::vector<PlannedLayer> layers;
  for (const Overlay overlay : overlays) {
    layers.push_back({overlay, std::nullopt});
    if (!is_model_required(overlay))
      layers.back().recipe = select_overlay_recipe(overlay, render_options, observer);
  }
  apply_layer_assignments(render_options.assignments, layers);
  return layers;
}

}  // namespace overlay
}  // namespace kinema
