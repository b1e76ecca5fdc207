#include "bindings.h"
#include "kinema/recipe.h"

namespace kinema::python {

void bind_recipes(nb::module_& module) {
  nb::class_<Recipe>(module, "Recipe")
      .def_static("load", &Recipe::load, "name_or_file"_a, "assignments"_a)
      .def_static("parse", &Recipe::parse, "toml"_a, "name"_a, "assignments"_a)
      .def_prop_ro("toml", &Recipe::to_toml);

  nb::class_<BuiltInRecipe>(module, "BuiltInRecipe")
      .def_ro("name", &BuiltInRecipe::name)
      .def_ro("summary", &BuiltInRecipe::summary);
  module.def("list_built_in_recipes", &list_built_in_recipes);
}

}  // namespace kinema::python
