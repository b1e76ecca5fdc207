#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/table.h"
#include "cli/text.h"
#include "kinema/recipe.h"

namespace kinema::cli {
namespace {

ExitStatus run_recipes(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  command_line
      .add_option("NAME", "", "A built-in recipe or a TOML file",
                  [&](const std::string& name) { arguments.recipe = name; })
      .set_suggestions(list_recipe_names());
  arguments.declare_set_option().required_options = {"NAME"};
  arguments.declare_console_options();
  command_line.parse();

  if (arguments.recipe) {
    const Recipe recipe = arguments.load_recipe();
    console.print(arguments.use_json ? format_json_line(recipe)
                                     : escape_multiline_text(recipe.to_toml()));
  } else if (arguments.use_json) {
    for (const BuiltInRecipe& recipe : list_built_in_recipes())
      console.print(format_json_line(recipe));
  } else {
    TextTable table("ll");
    for (const BuiltInRecipe& recipe : list_built_in_recipes()) {
      table.add_row({std::string(recipe.name), std::string(recipe.summary)});
    }
    console.print(table.to_string());
  }
  return ExitStatus::kSuccess;
}

}  // namespace

constinit const Command kRecipes{
    "recipes", "List the built-in recipes, or print one",
    R"(A recipe is printed as TOML with every key, ready to edit for --recipe.

Examples:
  kinema recipes
  kinema recipes cells-vlat > mine.toml)",
    run_recipes};

}  // namespace kinema::cli
