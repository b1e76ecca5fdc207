#pragma once

#include <vector>

#include "kinema/render.h"
#include "recipe/stages.h"

namespace kinema::overlay {

/// An overlay to draw, and the recipe that computes it.
struct PlannedLayer {
  Overlay overlay;
  /// Empty for overlays that use the model's recipe.
  std::optional<Recipe> recipe;
};

/// Returns the layers from bottom to top. Throws if `render_options` are inconsistent.
std::vector<PlannedLayer> plan_layers(const RenderOptions& render_options, Observer& observer);

}  // namespace kinema::overlay
