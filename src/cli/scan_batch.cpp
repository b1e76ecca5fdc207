#include "cli/scan_batch.h"

#include <fmt/format.h>

#include <limits>

#include "cli/error_text.h"

namespace kinema::cli {
namespace {

namespace fs = std::filesystem;

/// Returns a hidden directory beside the first of `outputs` that is a regular file, if any.
std::optional<CacheOptions> make_checkpoint_options(const std::vector<fs::path>& outputs) {
  for (const fs::path& file : outputs) {
    if (is_standard_output(file) || is_other(file)) continue;
    return CacheOptions{
        file.parent_path() / fmt::format(".{}.kinema-resume", file.filename().string()),
        std::numeric_limits<std::int64_t>::max()};
  }
  return std::nullopt;
}

}  // namespace

ExitStatus run_batch_scan(const CommonArguments& arguments, const ScanFiles& files,
                          const fs::path& model_file, const Model& model,
                          const ScanOptions& scan_options, Console& console) {
  if (!arguments.report_path.empty()) {
    throw UsageError(
        "--report shows the scan of one video; for several, write the events with -o, and run "
        "'kinema analyze EVENTS --report FILE.html'");
  }
  std::vector<fs::path> inputs{model_file};
  for (const fs::path& path : arguments.list_input_paths()) {
    if (is_live(path))
      throw UsageError(
          fmt::format("{} is a live source, and must be the only VIDEO", get_display_name(path)));
    if (!is_directory(path)) inputs.push_back(path);  // A directory of videos may hold the outputs.
  }
  const std::vector<ListedVideo> videos = list_videos(arguments.list_input_paths(), console);
  std::vector<VideoInput> video_inputs;
  for (const ListedVideo& video : videos) {
    inputs.push_back(video.path);
    video_inputs.emplace_back(video.path);
  }
  ScanOutputs outputs(arguments, files, inputs, model,
                      {.event_classes = model.behaviours(), .is_batch = true}, console);

  const RunOptions options = arguments.make_run_options();
  const std::optional<CacheOptions> checkpoints =
      options.cache ? options.cache
                    : make_checkpoint_options(files.list_paths(arguments.output_path));
  ExitStatus status = ExitStatus::kSuccess;
  std::size_t video_index = 0;
  const auto write_results = [&](const ScannedVideo& results) {
    const ListedVideo& video = videos[video_index++];
    if (!results.error) return outputs.write_video(video, results);
    console.print_error(format_command_error(*results.error));
    status = ExitStatus::kFailure;
  };
  scan_videos(model, video_inputs, scan_options, options, write_results,
              {.keep_time_steps = !files.scores.empty(), .checkpoints = checkpoints});
  outputs.finish({});
  if (std::error_code ignored_error; checkpoints && !options.cache)
    fs::remove_all(checkpoints->directory, ignored_error);
  return status;
}

}  // namespace kinema::cli
