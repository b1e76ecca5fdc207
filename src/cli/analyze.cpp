#include "kinema/analyze.h"

#include <fmt/format.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/error_text.h"
#include "cli/findings_text.h"
#include "cli/json.h"
#include "kinema/error.h"
#include "kinema/text.h"

namespace kinema::cli {
namespace {

constexpr double kDefaultBinSeconds = 60;

struct AnalysisFiles {
  std::filesystem::path bins;
  std::filesystem::path transitions;
  std::filesystem::path agreement;
  std::filesystem::path comparison;
};

void declare_analysis_files(CommandLine& command_line, AnalysisFiles& files) {
  command_line.add_output_option("--bins", files.bins, "Count and time in each time bin");
  command_line.add_output_option("--transitions", files.transitions,
                                 "How often each behaviour follows each");
  command_line
      .add_output_option("--agreement", files.agreement, "Kappa and totals of each behaviour")
      .required_options = {"--against"};
  command_line.add_output_option("--comparison", files.comparison, "The same in each recording")
      .required_options = {"--against"};
}

std::string format_analysis(const Analysis& analysis) {
  const std::size_t width = Console::get_terminal_width();
  const auto& agreement = analysis.agreement;
  if (!agreement) return format_result_section(analysis.totals, width);
  return fmt::format("Cohen's kappa {}; the labels are equal for {} of {:.1f} s\n\n{}",
                     agreement->kappa ? fmt::format("{:.3f}", *agreement->kappa) : "is undefined",
                     format_percent(agreement->frame_accuracy.value_or(0)), agreement->seconds,
                     format_result_section(agreement->by_label, width));
}

/// Attempts every output, so that one failure discards no other.
ExitStatus write_analysis(const Analysis& analysis, const AnalysisFiles& files,
                          const CommonArguments& arguments, Console& console) {
  ExitStatus status = ExitStatus::kSuccess;
  const auto attempt = [&](const std::filesystem::path& file, const auto& write) {
    try {
      if (!file.empty()) write();
    } catch (const Error& error) {
      console.print_error(format_command_error(error));
      status = ExitStatus::kFailure;
    }
  };
  const auto attempt_table = [&](const std::filesystem::path& file, const ResultTable& table) {
    attempt(file, [&] { write_table(file, table); });
  };
  attempt_table(arguments.output_path, analysis.summary);
  attempt_table(files.transitions, analysis.transitions);
  if (analysis.bins) attempt_table(files.bins, *analysis.bins);
  if (analysis.agreement) {
    attempt_table(files.agreement, analysis.agreement->by_label);
    attempt_table(files.comparison, analysis.agreement->by_recording);
  }
  attempt(arguments.report_path, [&] { arguments.write_report(analysis); });
  return status;
}

ExitStatus run_analyze(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  AnalysisFiles files;
  AnalyzeOptions options;
  std::vector<std::string> against;
  arguments.declare_input_arguments("EVENTS", "Scan outputs, annotation files, or directories");
  arguments.declare_output_option("A row per recording, subject and behaviour");
  command_line.add_list_option("--against", "OTHER", against,
                               "Compare with these annotations; may be repeated");
  command_line.add_number_option("--bin-width", options.bin_seconds, 0.001, 1e9,
                                 "Seconds in a time bin (default: 60)");
  declare_analysis_files(command_line, files);
  arguments.declare_annotation_options();
  arguments.declare_console_options();
  command_line.add_path_option("--report", "FILE.html", arguments.report_path,
                               "Also write a web page with the ethogram");
  command_line.parse();

  if (!files.bins.empty()) options.bin_seconds = options.bin_seconds.value_or(kDefaultBinSeconds);
  if (options.bin_seconds && files.bins.empty() && !arguments.use_json)
    throw UsageError("--bin-width requires --bins or --json");
  std::vector inputs = arguments.list_input_paths();
  const EventSet events = load_events(inputs, arguments.dataset_options, console);
  if (const std::vector<std::filesystem::path> paths(against.begin(), against.end());
      !paths.empty()) {
    options.against = load_events(paths, arguments.dataset_options, console);
    std::ranges::copy(list_event_files(*options.against), std::back_inserter(inputs));
  }
  // A directory is represented by its event files, so that the tables can be written beside them.
  std::erase_if(inputs, [](const std::filesystem::path& path) { return is_directory(path); });
  std::ranges::copy(list_event_files(events), std::back_inserter(inputs));
  const std::vector outputs{arguments.output_path, files.bins, files.transitions, files.agreement,
                            files.comparison};
  const bool uses_stdout = check_distinct_outputs(outputs);
  for (const std::filesystem::path& file : outputs) {
    if (file.empty()) continue;
    check_output(file, inputs);
    if (!is_standard_output(file)) console.defer_print_errors();
  }
  arguments.check_report(inputs, outputs);

  options.annotated_ranges = arguments.dataset_options.annotated_ranges;
  options.point_window = arguments.dataset_options.point_window;
  const Analysis analysis = analyze(events, options, console);
  if (!uses_stdout) {
    if (arguments.use_json) {
      console.print(format_json_line(analysis));
    } else if (analysis.agreement || !arguments.output_path.empty()) {
      console.print(format_analysis(analysis));
    } else {
      arguments.output_path = "/dev/stdout";
    }
  }
  return write_analysis(analysis, files, arguments, console);
}

}  // namespace

constinit const Command kAnalyze{
    "analyze", "Summarise events, or compare two annotations",
    R"(The table of -o has the count, total time, latency, and mean and median duration
of each behaviour. Without -o and --against, it goes to standard output as CSV.

Examples:
  kinema analyze events.csv -o summary.csv --report ethogram.html
  kinema analyze scans/ --bins minutes.csv --transitions transitions.csv
  kinema analyze day2.csv --against day2.eaf --agreement kappa.csv)",
    run_analyze};

}  // namespace kinema::cli
