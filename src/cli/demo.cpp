#include "kinema/demo.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/evaluation_text.h"
#include "cli/json.h"
#include "cli/model_text.h"
#include "cli/text.h"
#include "kinema/error.h"
#include "kinema/evaluate.h"

namespace kinema::cli {
namespace {

namespace fs = std::filesystem;

fs::path create_temporary_directory() {
  std::string name = fs::temp_directory_path() / "kinema-demo-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error(ErrorCode::kIo, fmt::format("cannot create directory {}: {}", name,
                                            std::generic_category().message(errno)));
  }
  return name;
}

class DemoTemporaryDirectory {
 public:
  DemoTemporaryDirectory() = default;
  DemoTemporaryDirectory(const DemoTemporaryDirectory&) = delete;
  DemoTemporaryDirectory& operator=(const DemoTemporaryDirectory&) = delete;
  ~DemoTemporaryDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_ = create_temporary_directory();
};

std::string format_example_commands(const std::string& program, const fs::path& data) {
  return fmt::format(
      "  {0} evaluate {1}\n"
      "  {0} train {1} -o actions.kinema\n"
      "  {0} predict actions.kinema new-clip.mp4\n",
      quote_for_shell(program), quote_for_shell(data.string()));
}

std::string format_first_group_predictions(const Evaluation& evaluation) {
  const std::string& first_group = evaluation.clips.front().clip.group;
  std::string text;
  for (const TestedClip& tested : evaluation.clips) {
    if (tested.clip.group != first_group) continue;
    text += fmt::format("  {:<30}  {}\n", tested.clip.name,
                        format_prediction(tested.prediction, evaluation.classes));
  }
  return text;
}

/// Without `--report`, writes the report to a new directory, so that no file is overwritten.
void write_demo_report(const Evaluation& evaluation, const Recipe& recipe,
                       const CommonArguments& arguments, Console& console) {
  fs::path file = arguments.report_path;
  if (file.empty()) {
    if (arguments.use_json && arguments.output_path.empty())
      return;  // The JSON output omits the report path.
    file = (arguments.output_path.empty() ? create_temporary_directory() : arguments.output_path) /
           "report.html";
  }
  ReportOptions options = arguments.make_report_options();
  if (arguments.input_path.empty()) options.subject = "Drawn figures";
  write_report(file, evaluation, recipe, options);
  if (arguments.use_json) return;
  console.print(fmt::format("\nTo see the results, open this report in a browser:\n  {}\n",
                            escape_text(file.string())));
}

void run_synthetic_demo(const std::string& program, const CommonArguments& arguments,
                        Console& console) {
  const auto print_unless_json = [&](const std::string& text) {
    if (!arguments.use_json) console.print(text);
  };
  const Recipe recipe = arguments.load_recipe();
  const DemoTemporaryDirectory temporary;
  const bool keep_output = !arguments.output_path.empty();
  const fs::path clip_directory = keep_output ? arguments.output_path : temporary.path() / "clips";
  RunOptions options = arguments.make_run_options();
  // Keeps the descriptors of temporary clips out of the user's default cache.
  if (options.cache && options.cache->directory == get_default_cache_directory()) {
    options.cache->directory = temporary.path();
  }

  const DemoClips clips = write_demo_clips(clip_directory, {.seed = options.seed}, console);
  const fs::path model_file = clip_directory / "demo.kinema";
  arguments.check_report({}, {model_file});
  const Dataset training_data = load_dataset(clips.train.manifest);
  print_unless_json(
      fmt::format("Drew {} synthetic clips of jointed figures, and encoded them as video files.\n",
                  clips.train.clips.size() + clips.test.clips.size()));
  const Model model = Model::train(training_data, recipe, options);
  if (keep_output) model.save(model_file);
  print_unless_json(fmt::format("Learned {} actions from {} of them.\n", model.classes().size(),
                                training_data.clips.size()));

  Evaluation evaluation = evaluate(load_dataset(clips.test.manifest), model, options);
  if (arguments.use_json) console.print(format_json_line(evaluation));
  print_unless_json(
      fmt::format("\nA figure that the model has not seen:\n{}\nAll the unseen figures:\n{}\n",
                  format_first_group_predictions(evaluation),
                  format_results(evaluation, Console::get_terminal_width())));
  if (keep_output)
    print_unless_json(
        fmt::format("The clips and demo.kinema are in {}\n", escape_text(clip_directory.string())));
  print_unless_json(
      "Synthetic clips are easier than real ones. To try your own, put each class's\n"
      "clips in a folder named after it, such as clips/walk/, and run:\n" +
      format_example_commands(program, "clips/"));
  evaluation.data_description =
      "synthetic clips of jointed figures, which are easier than real ones";
  write_demo_report(evaluation, recipe, arguments, console);
}

void run_dataset_demo(const std::string& program, const CommonArguments& arguments,
                      Console& console) {
  const Dataset data = arguments.load_input_dataset();
  const Recipe recipe = arguments.load_recipe();
  const Evaluation evaluation = evaluate(data, recipe, {}, arguments.make_run_options());
  console.print(arguments.use_json
                    ? format_json_line(evaluation)
                    : format_evaluation(evaluation, Console::get_terminal_width()) +
                          "\nTo measure this again, to keep a model, and to label a new video:\n" +
                          format_example_commands(program, arguments.input_path));
  write_demo_report(evaluation, recipe, arguments, console);
}

ExitStatus run_view_demo(const std::string& action, const CommonArguments& arguments,
                         Console& console) {
  for (const fs::path& view :
       write_demo_views(arguments.output_path, action, arguments.run_options.seed, console)) {
    console.print(arguments.use_json ? format_json_line(view, inspect_video(view))
                                     : fmt::format("Wrote {}\n", escape_text(view.string())));
  }
  return ExitStatus::kSuccess;
}

ExitStatus run_demo(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  command_line.add_path_option("DIR", "", arguments.input_path,
                               "Your own class directories, in place of drawn clips");
  command_line
      .add_path_option("-o,--output", "DIR", arguments.output_path,
                       "Keep the drawn clips and the model in this new directory")
      .excluded_options = {"DIR"};
  std::optional<std::string> view_action;
  command_line
      .add_option("--views", "ACTION", "Only draw this action, such as walk, from ten angles",
                  [&](const std::string& action) { view_action = action; })
      .required_options = {"--output"};
  arguments.declare_training_options();
  arguments.declare_report_options();
  command_line.parse();
  if (!arguments.output_path.empty()) console.defer_print_errors();
  if (view_action) return run_view_demo(*view_action, arguments, console);

  const auto run_selected_demo =
      arguments.input_path.empty() ? run_synthetic_demo : run_dataset_demo;
  run_selected_demo(command_line.tokens().front(), arguments, console);
  return ExitStatus::kSuccess;
}

}  // namespace

constinit const Command kDemo{"demo", "See it work, on drawn figures or on your own clips",
                              R"(Examples:
  kinema demo
  kinema demo -o drawn/
  kinema demo clips/)",
                              run_demo};

}  // namespace kinema::cli
