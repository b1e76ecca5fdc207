#include "kinema/scan.h"

#include <atomic>
#include <csignal>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/scan_batch.h"
#include "cli/scan_outputs.h"
#include "kinema/error.h"

namespace kinema::cli {
namespace {

/// Returns a flag that SIGINT, SIGTERM and SIGHUP set, so that a live scan shuts down gracefully.
const std::atomic<bool>& install_stop_handlers() {
  static std::atomic<bool> stop_requested = false;
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // SIGHUP stays ignored if it already is, as under nohup.
    if (std::signal(signal_number, [](int) { stop_requested = true; }) == SIG_IGN &&
        signal_number == SIGHUP) {
      std::signal(signal_number, SIG_IGN);
    }
  }
  return stop_requested;
}

void run_live_scan(const Model& model, const LiveSource& source, ScanOutputs& outputs,
                   const ScanOptions& scan_options, const RunOptions& run_options) {
  ScanResult result;
  try {
    result = scan(model, source, outputs, scan_options, run_options);
  } catch (const Error&) {
    // A live stream cannot be rescanned, so the partial results are written.
    if (outputs.scanned_seconds() > 0) outputs.finish({outputs.scanned_seconds(), {}});
    throw;
  }
  outputs.finish(result);
}

ExitStatus run_scan(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  std::filesystem::path model_file;
  // Descriptors take hundreds of megabytes per hour, and the cache is on by default.
  ScanOptions scan_options{.cache_descriptors = false};
  ScanFiles files;
  LiveSource live_source;
  command_line.add_path_option("MODEL", "", model_file, "A file written by 'kinema train'")
      .set_required();
  arguments.declare_input_arguments("VIDEO",
                                    "Files, directories, manifests; or a camera, URL or -");
  command_line.set_heading("Finding");
  command_line.add_flag("--reject-unknown", scan_options.reject_unknown,
                        "Stay silent on motion that is like no class");
  command_line.add_number_option("--smoothing", scan_options.smoothing, 0.0, 1000.0,
                                 "More gives fewer, longer events (default: 1)");
  arguments.declare_video_options();
  command_line.add_number_option("--reconnect", live_source.reconnect_timeout_seconds, 0.0, 1e9,
                                 "Seconds to retry a lost stream (default: for ever)");
  arguments.declare_runtime_options(/*cache_by_default=*/true);
  arguments.declare_output_option("The events, in the format of the name's ending");
  files.declare_options(command_line);
  command_line.add_number_option("--review-count", scan_options.max_uncertain_segments, 1, 100'000,
                                 "How many of those (default: 20)");
  arguments.declare_report_options();
  command_line.parse();

  const Model model = Model::load(model_file);
  const bool is_live_source = is_live(arguments.input_path);
  if (arguments.list_input_paths().size() > 1 ||
      (!is_live_source && is_video_list(arguments.input_path))) {
    return run_batch_scan(arguments, files, model_file, model, scan_options, console);
  }
  ScanOutputs outputs(arguments, files, {model_file, arguments.input_path}, model,
                      {model.behaviours(), is_live_source ? "" : arguments.input_path}, console);
  if (is_live_source) {
    live_source.address = arguments.input_path;
    live_source.stop = &install_stop_handlers();
    run_live_scan(model, live_source, outputs, scan_options, arguments.make_run_options());
  } else {
    outputs.finish(
        scan(model, arguments.input_path, outputs, scan_options, arguments.make_run_options()));
  }
  return ExitStatus::kSuccess;
}

}  // namespace

constinit const Command kScan{
    "scan", "Find when actions happen in long or live video",
    R"(Writes a line for each event: its start and end in seconds, its label and its
score. A live source is read until it ends or you press Ctrl-C, and each event
is printed when it is over; with --json, also when it begins. Time without
frames is written with the label 'unobserved'.

Several videos, a directory or a manifest give one table, with the columns path
and subject. A video that cannot be read is reported, the others are finished,
and the exit status is 1. After a kill, the same command resumes.

Examples:
  kinema scan actions.kinema day2.mp4 -o events.csv --review unsure.csv
  kinema scan actions.kinema day2.mp4 -o events.eaf --roi 0,0,640,480
  kinema scan actions.kinema recordings/ -o events.csv --summary totals.csv
  kinema scan actions.kinema /dev/video0 --json)",
    run_scan};

}  // namespace kinema::cli
