#include <fmt/format.h>

#include <fstream>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/dataset_text.h"
#include "cli/json.h"
#include "cli/model_text.h"
#include "cli/table.h"
#include "cli/text.h"
#include "kinema/model.h"
#include "kinema/video.h"

namespace kinema::cli {
namespace {

namespace fs = std::filesystem;

bool is_model_file(const fs::path& path) {
  std::string magic(4, '\0');
  if (fs::is_regular_file(path)) std::ifstream(path, std::ios::binary).read(magic.data(), 4);
  // An .xlsx workbook has the same ZIP magic number.
  return (magic == "PK\3\4" && path.extension() != ".xlsx") || path.extension() == ".kinema";
}

std::string format_video_info(const VideoInfo& video) {
  TextTable table("ll");
  table.add_row({"Size", fmt::format("{}x{} as displayed", video.width, video.height)});
  table.add_row(
      {"Frames", fmt::format("{}, at {:.4g} a second", video.frame_count, video.frame_rate)});
  table.add_row({"Duration", fmt::format("{:.2f} s", video.duration)});
  table.add_row({"Codec", video.codec});
  return table.to_string();
}

ExitStatus run_inspect(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  command_line.add_path_option("PATH", "", arguments.input_path, "A video, a data set or a model")
      .set_required();
  arguments.declare_dataset_options();
  arguments.declare_video_options();
  arguments.declare_console_options();
  command_line.parse();

  const fs::path& path = arguments.input_path;
  if (is_model_file(path)) {
    const Model model = Model::load(path);
    console.print(arguments.use_json ? format_json_line(path, model)
                                     : format_model(model) + '\n' +
                                           escape_multiline_text(model.recipe().to_toml()));
  } else if (is_dataset_path(path)) {
    const Dataset data = arguments.load_input_dataset();
    console.print(arguments.use_json ? format_json_line(path, data) : format_dataset(data));
  } else {
    const VideoInfo video = inspect_video(path, arguments.run_options.video, console);
    console.print(arguments.use_json ? format_json_line(path, video) : format_video_info(video));
  }
  return ExitStatus::kSuccess;
}

}  // namespace

constinit const Command kInspect{
    "inspect", "Show what Kinema sees in a video, data set or model",
    R"(A video is decoded to its end, so its frames are counted, whatever it claims.

Examples:
  kinema inspect clip.mp4 --json
  kinema inspect clips/ --group-by '(person\d+)'
  kinema inspect actions.kinema)",
    run_inspect};

}  // namespace kinema::cli
