#include "kinema/evaluate.h"

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/evaluation_text.h"
#include "cli/json.h"

namespace kinema::cli {
namespace {

ExitStatus run_evaluate(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  std::filesystem::path model_file;
  std::filesystem::path test_data;
  arguments.declare_data_argument();
  command_line.add_path_option("--model", "MODEL", model_file, "Test this model, and train none")
      .excluded_options = {"--protocol",   "--folds",  "--repeats",
                           "--test-share", "--recipe", "--set"};
  command_line
      .add_path_option("--test", "DATA", test_data, "Train on the first data, and test on these")
      .excluded_options = {"--protocol", "--folds", "--repeats", "--test-share", "--model"};
  arguments.declare_protocol_options();
  arguments.declare_training_options();
  arguments.declare_report_options();
  command_line.parse();

  const Dataset data = arguments.load_input_dataset();
  arguments.check_report({model_file});
  const RunOptions options = arguments.make_run_options();
  const auto model = model_file.empty() ? std::nullopt : std::optional(Model::load(model_file));
  if (model)
    arguments.run_options = model->resolve_options(arguments.run_options);  // For thumbnails.
  const Recipe recipe = model ? model->recipe() : arguments.load_recipe();
  const Evaluation evaluation =
      model ? evaluate(data, *model, options)
      : !test_data.empty()
          ? evaluate_across_datasets(data, arguments.load_test_dataset(test_data), recipe, options)
          : evaluate(data, recipe, arguments.evaluate_options, options);
  console.print(arguments.use_json ? format_json_line(evaluation)
                                   : format_evaluation(evaluation, Console::get_terminal_width()));
  arguments.write_report(evaluation, recipe);
  return ExitStatus::kSuccess;
}

}  // namespace

constinit const Command kEvaluate{
    "evaluate", "Measure accuracy on clips that were not learned from",
    R"(With no --protocol, it takes the first of these that suits the data:
  split                 The data has a test or validation split
  leave-one-group-out   It has up to 10 groups
  group-folds           It has more groups
  stratified-folds      It has none, so related clips could leak

These it takes when asked:
  repeated-splits       Random splits of whole groups, averaged
  weizmann, kth, ucf-sports, hollywood2, ucf101, hmdb51
                        The published protocol of that set, read as it unpacks

Give related clips, such as those of one person, one group. Otherwise the metric
is higher than new people would get.

Examples:
  kinema evaluate clips/ --group-by '(person\d+)'
  kinema evaluate clips.csv --folds 3 --json
  kinema evaluate a.csv b.csv --ignore sniff --merge move=walk,run
  kinema evaluate UCF-101/ --protocol ucf101 --split 1
  kinema evaluate lab-a/ --test lab-b/
  kinema evaluate new-clips/ --model actions.kinema)",
    run_evaluate};

}  // namespace kinema::cli
