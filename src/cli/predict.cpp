#include <fmt/format.h>

#include <algorithm>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/error_text.h"
#include "cli/json.h"
#include "cli/model_text.h"
#include "cli/text.h"
#include "kinema/model.h"

namespace kinema::cli {
namespace {

ExitStatus run_predict(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  std::filesystem::path model_file;
  std::vector<std::filesystem::path> videos;
  command_line.add_path_option("MODEL", "", model_file, "A file written by 'kinema train'")
      .set_required();
  command_line
      .add_option("VIDEO", "...", "Video files, or directories of numbered images",
                  [&](const std::string& name) { videos.emplace_back(name); })
      .set_required()
      .is_repeatable = true;
  arguments.declare_video_options();
  arguments.declare_runtime_options(/*cache_by_default=*/false);
  command_line.parse();

  const Model model = Model::load(model_file);
  std::size_t path_width = 0;
  for (const auto& video : videos) {
    path_width = std::max(path_width, get_display_width(escape_text(video.string())));
  }

  ExitStatus status = ExitStatus::kSuccess;
  model.predict(videos, arguments.make_run_options(), [&](const PredictionResult& outcome) {
    if (!outcome.prediction) {
      console.print_error(format_command_error(*outcome.error));
      status = ExitStatus::kFailure;
    }
    if (arguments.use_json) {
      console.print(format_json_line(outcome, model.classes()));
    } else if (outcome.prediction) {
      console.print(fmt::format("{}  {}\n",
                                pad_right(escape_text(outcome.path.string()), path_width),
                                format_prediction(*outcome.prediction, model.classes())));
    }
  });
  return status;
}

}  // namespace

constinit const Command kPredict{
    "predict", "Label videos with a model",
    R"(Prints a line for each video, in the order given, with its label and that
label's probability. A video in which nothing moves gets no label. If one cannot
be read, it is reported, the others are finished, and the exit status is 1.

Examples:
  kinema predict actions.kinema new-clip.mp4
  kinema predict actions.kinema clips/*.mov --json > labels.jsonl
  kinema predict actions.kinema frames/ --fps 30)",
    run_predict};

}  // namespace kinema::cli
