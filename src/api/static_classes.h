#pragma once

#include <optional>
#include <span>

#include "api/first_pass.h"

namespace kinema {

/// Motion cannot tell two static classes apart. If `recordings` have two, and the recipe leaves the
/// choice of model open, returns the recipe with a context model and a channel that describes shape
/// whether or not anything moves.
std::optional<Recipe> adapt_recipe_to_static_classes(std::span<const Recording> recordings,
                                                     const FirstPass& first_pass,
                                                     const JobContext& context);

}  // namespace kinema
