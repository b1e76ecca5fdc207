#include <fmt/format.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/error_text.h"
#include "cli/json.h"
#include "cli/model_text.h"
#include "cli/text.h"
#include "kinema/model.h"
#include "kinema/output.h"

namespace kinema::cli {
namespace {

ExitStatus run_train(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  arguments.declare_data_argument();
  arguments.declare_output_option("The model file to write").set_required();
  arguments.declare_training_options();
  arguments.declare_report_options();
  command_line.parse();

  const Recipe recipe = arguments.load_recipe();
  const Dataset data = arguments.load_input_dataset();
  arguments.check_output(data.list_files(), OutputKind::kModel);
  arguments.check_report({}, {arguments.output_path});
  const bool has_groups = data.grouping.source != Grouping::Source::kNone;
  console.warn(
      data.grouping.description +
      (has_groups ? "" : " If clips are related, --group-by lets tuning keep them together."));

  const Model model = Model::train(data, recipe, arguments.make_run_options());
  ExitStatus status = ExitStatus::kSuccess;
  try {
    model.save(arguments.output_path);
  } catch (const Error& error) {
    console.print_error(format_command_error(error));  // The report is still written.
    status = ExitStatus::kFailure;
  }
  if (status == ExitStatus::kSuccess && !is_standard_output(arguments.output_path)) {
    console.print(arguments.use_json ? format_json_line(arguments.output_path, model, &data)
                                     : fmt::format("{}\nWrote {}\n", format_model(model, &data),
                                                   escape_text(arguments.output_path.string())));
  }
  arguments.write_report(model, data);
  return status;
}

}  // namespace

constinit const Command kTrain{
    "train", "Learn a model from labelled clips",
    R"(A manifest has the columns path and label, and may have group, split, start and
end (in seconds). Its paths start at its own directory. Clips of its test split
are not learned from.

Examples:
  kinema train clips/ -o actions.kinema
  kinema train clips.csv -o actions.kinema --recipe cells-vlat --seed 2
  kinema train a.csv b.eaf -o lab.kinema --ignore sniff --merge move=walk,run
  kinema train clips/ -o actions.kinema --group-by '(mouse\d+)_' --skip-bad)",
    run_train};

}  // namespace kinema::cli
