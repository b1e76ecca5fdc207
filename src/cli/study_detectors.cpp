#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/findings_text.h"
#include "kinema/detector_studies.h"

namespace kinema::cli {
namespace {

/// Declares the options of both studies. Empty `detectors` selects the thesis's detectors.
void declare_detector_study(CommandLine& command_line, CommonArguments& arguments,
                            std::vector<std::string>& detectors) {
  command_line
      .add_list_option("--detector", "NAME", detectors,
                       "A filter or baseline to study; may be repeated")
      .set_suggestions(list_thesis_detectors());
  arguments.declare_training_options();
  arguments.declare_report_options();
}

Recipe load_study_recipe(const CommonArguments& arguments) {
  return arguments.recipe ? arguments.load_recipe()
                          : load_thesis_detector_recipe(arguments.assignments);
}

ExitStatus run_precision_study(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  PrecisionOptions study_options;
  std::vector<std::string> detectors;
  arguments.declare_data_argument();
  command_line
      .add_path_option("--masks", "DIR", study_options.masks,
                       "The clips' silhouettes, named as the clips are")
      .set_required();
  command_line.add_number_option("--silhouette", study_options.min_silhouette_fraction, 0.01, 1.0,
                                 "The minimum silhouette in a box (default: 0.2)");
  command_line.add_number_option("--strength", study_options.min_relative_strength, 0.0, 1.0,
                                 "The minimum strength, over the strongest (default: 0.35)");
  declare_detector_study(command_line, arguments, detectors);
  command_line.parse();

  if (!detectors.empty()) study_options.detectors = detectors;
  const Recipe recipe = load_study_recipe(arguments);
  const Dataset data = arguments.load_input_dataset();
  print_findings(study_precision(data, recipe, study_options, arguments.make_run_options()),
                 arguments, console);
  return ExitStatus::kSuccess;
}

ExitStatus run_reproducibility_study(CommandLine& command_line, Console& console) {
  CommonArguments arguments(command_line, console);
  ReproducibilityOptions study_options;
  std::vector<std::string> detectors;
  command_line.add_path_option("DATA", "", arguments.input_path,
                               "The clips to rotate, shear and subsample");
  command_line.add_path_option("--views", "DIR", study_options.views,
                               "A directory of views of one action");
  command_line.add_number_option("--overlap", study_options.min_overlap, 0.01, 1.0,
                                 "The minimum overlap of two boxes (default: 0.6)");
  command_line.add_number_option("--ratio", study_options.match_ratio, 0.01, 1.0,
                                 "The largest distance ratio of a match (default: 0.8)");
  declare_detector_study(command_line, arguments, detectors);
  command_line.parse();
  if (arguments.input_path.empty() && study_options.views.empty()) {
    throw UsageError("DATA or --views is required");
  }

  if (!detectors.empty()) study_options.detectors = detectors;
  const Recipe recipe = load_study_recipe(arguments);
  if (!arguments.input_path.empty()) study_options.data = arguments.load_input_dataset();
  print_findings(study_reproducibility(recipe, study_options, arguments.make_run_options()),
                 arguments, console);
  return ExitStatus::kSuccess;
}

}  // namespace

constinit const Command kStudyPrecision{
    "study precision", "How many salient features lie on the actor",
    R"(A mask is a video or a directory of images, light on black, with a frame for
each of its clip's. A clip without such a mask is left out, and named.

It compares gabor, log-gaussian, scale-derivative, poisson and sinc, in the
salient sampler of the recipe asymmetric-mcs. Other detectors are scaled-sinc,
skewed-gaussian, harris, hessian and hessian-trace.

Examples:
  kinema study precision clips/ --masks silhouettes/
  kinema study precision clips/ --masks silhouettes/ --detector harris --json)",
    run_precision_study};

constinit const Command kStudyReproducibility{
    "study reproducibility", "How many salient features outlast a change",
    R"(DATA is rotated 8 ways, sheared 15 ways and subsampled 3 ways. Of the views,
the first by name is compared with each of the others. Detectors and the recipe
are as for 'kinema study precision'.

Examples:
  kinema study reproducibility clips/
  kinema demo --views walk -o views/
  kinema study reproducibility --views views/)",
    run_reproducibility_study};

}  // namespace kinema::cli
