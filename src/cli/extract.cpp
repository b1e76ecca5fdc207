#include "kinema/extract.h"

#include <fmt/format.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/text.h"
#include "kinema/error.h"
#include "kinema/feature_table.h"
#include "kinema/output.h"

namespace kinema::cli {
namespace {

void extract_table(const CommonArguments& arguments, const std::filesystem::path& model_file,
                   Console& console) {
  arguments.check_output({arguments.input_path, model_file}, OutputKind::kResult);
  const RunOptions options = arguments.make_run_options();
  const VideoInput video(arguments.input_path);
  const FeatureExtractor extractor =
      model_file.empty() ? FeatureExtractor::fit({&video, 1}, arguments.load_recipe(), options)
                         : FeatureExtractor::from_model(Model::load(model_file));
  const std::size_t row_count = extractor.write(video, arguments.output_path, options);
  if (is_standard_output(arguments.output_path)) return;
  console.print(arguments.use_json
                    ? format_extraction_json_line(arguments.input_path, arguments.output_path,
                                                  "rows", row_count)
                    : fmt::format("Wrote {} to {}\n", format_count(row_count, "row", "rows"),
                                  escape_text(arguments.output_path.string())));
}

void extract_descriptors(const CommonArguments& arguments, bool is_densetrack,
                         FrameRange frame_range, Console& console) {
  const Recipe recipe =
      is_densetrack ? load_densetrack_recipe(arguments.recipe.value_or("dense-trajectories"),
                                             arguments.assignments)
                    : arguments.load_recipe();
  arguments.check_output({arguments.input_path}, OutputKind::kResult);

  const RunOptions options = arguments.make_run_options();
  std::size_t descriptor_count = 0;
  if (is_densetrack) {
    write_output(arguments.output_path, [&](std::ostream& out) {
      descriptor_count =
          extract_densetrack(arguments.input_path, recipe, out, options, frame_range);
    });
  } else {
    descriptor_count =
        extract_arrays(arguments.input_path, recipe, arguments.output_path, options, frame_range);
  }
  if (is_standard_output(arguments.output_path)) return;
  console.print(arguments.use_json
                    ? format_extraction_json_line(arguments.input_path, arguments.output_path,
                                                  "descriptors", descriptor_count)
                    : fmt::format("Wrote {} to {}\n",
                                  is_densetrack
                                      ? format_count(descriptor_count, "track", "tracks")
                                      : format_count(descriptor_count, "descriptor", "descriptors"),
                                  escape_text(arguments.output_path.string())));
}

ExitStatus run_extract(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  std::string format = "npz";
  std::filesystem::path model_file;
  FrameRange frame_range;
  command_line
      .add_path_option("VIDEO", "", arguments.input_path,
                       "A video file, or a directory of numbered images")
      .set_required();
  arguments.declare_output_option("The file to write; densetrack text may go without");
  command_line
      .add_option("--format", "NAME", "npz (default), table, or densetrack for Wang's text",
                  [&](const std::string& name) {
                    if (name != "npz" && name != "table" && name != "densetrack")
                      throw Error(
                          ErrorCode::kInvalidArgument,
                          fmt::format("\"{}\" is neither npz nor table nor densetrack", name));
                    format = name;
                  })
      .suggestions = {"npz", "table", "densetrack"};
  command_line.add_path_option("--model", "FILE", model_file, "The model whose table to write");
  constexpr std::int64_t kNoLimit = FrameRange().last;
  command_line.add_number_option("--first-frame", frame_range.first, std::int64_t{0}, kNoLimit,
                                 "Start at this frame, counting from 0");
  command_line.add_number_option("--last-frame", frame_range.last, std::int64_t{0}, kNoLimit,
                                 "Stop after this frame");
  arguments.declare_recipe_options();
  arguments.declare_video_options();
  arguments.declare_runtime_options(/*cache_by_default=*/true);
  command_line.parse();
  if (arguments.output_path.empty() && format != "densetrack")
    throw UsageError("--output is required");
  if (arguments.output_path.empty()) arguments.output_path = "/dev/stdout";

  if (format != "table") {
    if (!model_file.empty()) throw UsageError("--model requires --format table");
    extract_descriptors(arguments, format == "densetrack", frame_range, console);
  } else if (frame_range.first > 0 || frame_range.last < kNoLimit) {
    throw UsageError("--first-frame and --last-frame do not apply to --format table");
  } else if (!model_file.empty() && (arguments.recipe || !arguments.assignments.empty())) {
    throw UsageError("--recipe and --set do not apply with --model, which has its own recipe");
  } else {
    extract_table(arguments, model_file, console);
  }
  return ExitStatus::kSuccess;
}

}  // namespace

constinit const Command kExtract{
    "extract", "Write a video's descriptors or feature table",
    R"(The densetrack format has a line of 436 numbers for each track, as Wang's
DenseTrack prints them. Its recipe is dense-trajectories, unless you name one.
The table format has a row for each time step. Tables are comparable between
videos if one --model made them.

Examples:
  kinema extract clip.mp4 --format densetrack | gzip > tracks.gz
  kinema extract clip.mp4 -o features.npz --recipe cells-vlat
  kinema extract day2.mp4 --format table --model mice.kinema -o day2.npz
  python -c 'import numpy; print(numpy.load("features.npz").files)')",
    run_extract};

}  // namespace kinema::cli
