// The studies that compare recipes.

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/findings_text.h"
#include "kinema/sweep.h"

namespace kinema::cli {
namespace {

/// Declares the options that these studies share, and parses `command_line`.
ComparisonOptions parse_comparison_options(CommandLine& command_line, CommonArguments& arguments) {
  std::vector<std::string> rows;
  command_line.add_list_option("--row", "RECIPE|KEY=VALUE,...", rows,
                               "Another recipe, or changes, to compare; may be repeated");
  arguments.declare_protocol_options();
  arguments.declare_training_options();
  arguments.declare_report_options();
  command_line.parse();
  return {arguments.recipe, arguments.assignments, rows, arguments.evaluate_options};
}

ExitStatus run_sweep(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  std::vector<std::string> grid;
  arguments.declare_data_argument();
  command_line.add_list_option("--grid", "KEY=A,B,C", grid,
                               "The values to try for a key; may be repeated");
  const ComparisonOptions comparison_options = parse_comparison_options(command_line, arguments);
  if (grid.empty() && comparison_options.rows.empty())
    throw UsageError("--grid or --row is required");

  const Dataset data = arguments.load_input_dataset();
  print_findings(sweep(data, grid, comparison_options, arguments.make_run_options()), arguments,
                 console);
  return ExitStatus::kSuccess;
}

template <PublishedStudy kStudy>
ExitStatus run_published_study(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  std::vector<std::string> tables;
  arguments.declare_data_argument();
  command_line.add_list_option("--table", "NUMBER", tables,
                               "Rebuild only this table; may be repeated");
  const ComparisonOptions comparison_options = parse_comparison_options(command_line, arguments);

  const Dataset data = arguments.load_input_dataset();
  print_findings(
      rebuild_tables(kStudy, data, tables, comparison_options, arguments.make_run_options()),
      arguments, console);
  return ExitStatus::kSuccess;
}

}  // namespace

constinit const Command kStudySweep{
    "study sweep", "Find the best of a grid of settings",
    R"(Every combination is tried. Each fold chooses its winner without its test clips,
so the metric at the end is one that new clips can be expected to get. After a
stop, the same command goes on where it was.

Examples:
  kinema study sweep clips/ --grid encoder.words=32,64,128
  kinema study sweep clips/ --grid video.rate=5,10 --grid training.mirror=off,on
  kinema study sweep clips/ --row fast --row cells-vlat)",
    run_sweep};

constinit const Command kStudyFilters{
    "study filters", "Compare temporal filters (Shabani, table 3.2)",
    R"(With no --recipe it takes the thesis's setting for Weizmann: 200 words and the
nearest neighbour. The second example is that for KTH and UCF Sports.

Examples:
  kinema study filters weizmann/ --row sampler.salient.filter=scaled-sinc
  kinema study filters kth/ --protocol kth --whole-videos \
      --recipe cuboids-bow --set classifier.kernel=rbf)",
    run_published_study<PublishedStudy::kFilters>};

constinit const Command kStudySignatures{
    "study signatures", "Compare ways to use scales (Shabani, table 4.1)",
    R"(With no --recipe it takes the thesis's setting for Weizmann: 200 words and the
nearest neighbour. The second example is that for KTH and UCF Sports.

Examples:
  kinema study signatures weizmann/
  kinema study signatures kth/ --protocol kth --whole-videos \
      --recipe multires-bow --set encoder.words=1000 --set classifier.kernel=rbf)",
    run_published_study<PublishedStudy::kSignatures>};

constinit const Command kStudyVoting{
    "study voting", "Compare votes (Shabani, tables 5.1 to 6.1)",
    R"(The tables are 5.1, 5.2 and 6.1. With no --recipe it takes asymmetric-mcs-nn,
the thesis's system for Weizmann. That for KTH and UCF Sports is far slower.

Examples:
  kinema study voting weizmann/
  kinema study voting kth/ --recipe asymmetric-mcs --table 5.1)",
    run_published_study<PublishedStudy::kVoting>};

constinit const Command kStudyDescriptors{
    "study descriptors", "Compare descriptors (Kihl et al., tables 3 to 5)",
    R"(Each row takes the place of the recipe's channels. With no --recipe, the rest is
that of poly-vlat, but with no mirror images, as in the paper.

Examples:
  kinema study descriptors kth/ --protocol kth
  kinema study descriptors clips/ --row 'channel={mine={descriptor="mbh"}}')",
    run_published_study<PublishedStudy::kDescriptors>};

}  // namespace kinema::cli
