#include "kinema/render.h"

#include <fmt/ranges.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "kinema/text.h"

namespace kinema::cli {
namespace {

/// Parses "800x600" as a bounding box, and "800" as a square one.
void parse_output_size(std::string_view text, RenderOptions& render_options) {
  const std::size_t separator_index = text.find('x');
  const auto parse_dimension = [](std::string_view number) {
    return parse_number(number, kMinRenderedSide, kMaxRenderedSide);
  };
  render_options.width = parse_dimension(text.substr(0, separator_index));
  render_options.height = separator_index == text.npos
                              ? render_options.width
                              : parse_dimension(text.substr(separator_index + 1));
}

void declare_render_options(CommandLine& command_line, RenderOptions& render_options,
                            std::filesystem::path& model_file) {
  command_line
      .add_option("--show", "LIST", "What to draw, with commas between: see below",
                  [&](const std::string& names) {
                    std::ranges::copy(parse_overlays(names),
                                      std::back_inserter(render_options.overlays));
                  })
      .set_suggestions(kOverlayNames)
      .is_repeatable = true;
  command_line.add_path_option("--model", "MODEL", model_file,
                               "The model whose labels and evidence to draw");
  command_line
      .add_option("--label", "CLASS", "Shade what speaks for this class, not the one chosen",
                  [&](const std::string& name) { render_options.label = name; })
      .required_options = {"--model"};
  command_line.add_option(
      "--start", "TIME", "Start here, such as 83.5 or 1:23.5",
      [&](const std::string& time) { render_options.start = parse_time(time); });
  command_line.add_option("--end", "TIME", "End here",
                          [&](const std::string& time) { render_options.end = parse_time(time); });
  command_line.add_option("--size", "WxH", "Fit the frame in this box; one number is a square",
                          [&](const std::string& box) { parse_output_size(box, render_options); });
  command_line.add_number_option("--rate", render_options.rate, 1.0, kMaxRenderedRate,
                                 "Frames a second to write");
}

ExitStatus run_render(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  RenderOptions render_options;
  std::filesystem::path model_file;
  command_line
      .add_path_option("VIDEO", "", arguments.input_path,
                       "A video file, or a directory of numbered images")
      .set_required();
  arguments.declare_output_option("The .mp4, .gif, .webm, .mkv, .mov or .avi to write")
      .set_required();
  declare_render_options(command_line, render_options, model_file);
  arguments.declare_recipe_options();
  arguments.declare_video_options();
  arguments.declare_runtime_options(/*cache_by_default=*/false);
  // Accepted but hidden, so that a script can pass the same options to all commands.
  for (const char* ignored_option : {"--seed", "--cache", "--cache-limit", "--no-cache"}) {
    command_line.find_option(ignored_option).heading.clear();
  }
  command_line.parse();
  if (render_options.end <= render_options.start)
    throw UsageError("--end must be later than --start");

  arguments.check_output({arguments.input_path, model_file}, OutputKind::kVideo);
  if (!model_file.empty()) render_options.model = Model::load(model_file);
  if (arguments.recipe) {
    render_options.recipe = arguments.load_recipe();
  } else {
    render_options.assignments = arguments.assignments;
  }
  const RenderResult rendering = render_video(arguments.input_path, arguments.output_path,
                                              render_options, arguments.make_run_options());
  console.print(arguments.use_json
                    ? format_json_line(arguments.input_path, arguments.output_path, rendering)
                    : fmt::format("Wrote {} of {}x{} to {}, showing {}\n",
                                  format_count(rendering.frame_count, "frame", "frames"),
                                  rendering.width, rendering.height,
                                  escape_text(arguments.output_path.string()),
                                  fmt::join(rendering.list_overlay_names(), ", ")));
  return ExitStatus::kSuccess;
}

}  // namespace

constinit const Command kRender{"render", "Draw what Kinema sees on a video or a GIF",
                                R"(What --show can draw:
  points     salient points, as rings of their scale
  energy     the motion energy that they are the peaks of
  flow       optical flow, as arrows
  tracks     dense trajectories
  labels     the model's events over time, with a timeline
  evidence   the regions that spoke for the label, if the model is linear
Without it: labels and evidence with a model, else what the recipe computes,
else energy and points.

Examples:
  kinema render clip.mp4 -o points.mp4
  kinema render clip.mp4 -o why.gif --model actions.kinema
  kinema render clip.mp4 -o why-not.gif --model actions.kinema --label run
  kinema render day2.mp4 -o flow.mp4 --show flow --start 41:10 --end 41:30)",
                                run_render};

}  // namespace kinema::cli
