#include "cli/arguments.h"

#include <fmt/format.h>

#include <limits>
#include <set>

#include "kinema/error.h"
#include "kinema/output.h"

namespace kinema::cli {
namespace {

/// Adds "NEW=OLD1,OLD2" to `label_map`.
void parse_label_merge(const std::string& text, std::map<std::string, std::string>& label_map) {
  const std::size_t separator = text.find('=');
  const std::string new_label = text.substr(0, separator);
  for (std::size_t start = separator + 1; start <= text.size();) {
    const std::string label = text.substr(start, text.find(',', start) - start);
    if (separator == std::string::npos || new_label.empty() || label.empty())
      throw Error(ErrorCode::kInvalidArgument, fmt::format("'{}' is not NEW=OLD1,OLD2", text));
    if (const std::string& target = label_map.try_emplace(label, new_label).first->second;
        target != new_label) {
      throw Error(ErrorCode::kInvalidArgument,
                  fmt::format("'{}' is merged into both '{}' and '{}'", label, target, new_label));
    }
    start += label.size() + 1;
  }
}

}  // namespace

void CommonArguments::declare_input_arguments(std::string name, std::string description) {
  const auto add_input = [this](const std::string& path) {
    if (path.empty()) throw Error(ErrorCode::kInvalidArgument, "the path is empty");
    (input_path.empty() ? input_path : extra_input_paths_.emplace_back()) = path;
  };
  command_line_.add_option(std::move(name), "...", std::move(description), add_input)
      .set_required()
      .is_repeatable = true;
}

void CommonArguments::declare_data_argument() {
  declare_input_arguments("DATA", "Class directories, CSV manifests, or BORIS or ELAN files");
}

std::vector<std::filesystem::path> CommonArguments::list_input_paths() const {
  std::vector paths{input_path};
  paths.insert(paths.end(), extra_input_paths_.begin(), extra_input_paths_.end());
  return paths;
}

Option& CommonArguments::declare_output_option(std::string description) {
  return command_line_.add_output_option("-o,--output", output_path, std::move(description));
}

void CommonArguments::declare_protocol_options() {
  command_line_
      .add_option(
          "--protocol", "NAME", "How to divide the clips: see below",
          [this](const std::string& name) { evaluate_options.protocol = parse_protocol(name); })
      .set_suggestions(kProtocolNames);
  command_line_.add_number_option("--folds", evaluate_options.fold_count, 2, 1'000'000,
                                  "How many folds to make (default: 5)");
  command_line_.add_number_option("--repeats", evaluate_options.repeat_count, 1, 1000,
                                  "How many random splits to draw (default: 10)");
  command_line_.add_number_option("--test-share", evaluate_options.test_fraction, 0.001, 0.999,
                                  "The fraction that each of them tests (default: 0.3)");
  command_line_.add_flag("--allow-overlap", run_options.allow_overlap,
                         "Go on if test and training share a video or group");
}

void CommonArguments::declare_training_options() {
  declare_recipe_options();
  declare_dataset_options();
  command_line_.set_heading("Input");
  command_line_.add_flag("--skip-bad", run_options.skip_bad,
                         "Leave out and list clips that cannot be read");
  declare_video_options();
  declare_runtime_options(/*cache_by_default=*/true);
}

void CommonArguments::declare_recipe_options() {
  command_line_.set_heading("Recipe");
  command_line_
      .add_option("--recipe", "NAME|FILE", "One of 'kinema recipes', or a TOML file",
                  [this](const std::string& name) { recipe = name; })
      .set_suggestions(list_recipe_names());
  declare_set_option();
  command_line_.add_number_option("--seed", run_options.seed, std::uint64_t{0},
                                  std::numeric_limits<std::uint64_t>::max(),
                                  "Seeds every random choice (default: 0)");
}

Option& CommonArguments::declare_set_option() {
  return command_line_.add_list_option("--set", "KEY=VALUE", assignments,
                                       "Change a key of the recipe; may be repeated");
}

void CommonArguments::declare_dataset_options() {
  command_line_.set_heading("Input");
  command_line_.add_option(
      "--group-by", "REGEX", "Finds each clip's group, such as its person, in its name",
      [this](const std::string& pattern) { dataset_options.group_by = pattern; });
  command_line_.add_flag("--whole-videos", dataset_options.whole_videos,
                         "Take KTH's videos whole, not by their ranges");
  command_line_.add_path_option("--splits", "DIR", dataset_options.split_lists,
                                "Where a published set's split lists are");
  command_line_.add_number_option("--split", dataset_options.split, 1, 9,
                                  "Use only this one of its published splits");
  command_line_.add_list_option("--ignore", "LABEL", dataset_options.ignored_labels,
                                "Leave out this label; may be repeated");
  command_line_
      .add_option(
          "--merge", "NEW=OLD1,OLD2", "Replace labels with one; may be repeated",
          [this](const std::string& text) { parse_label_merge(text, dataset_options.label_map); })
      .is_repeatable = true;
  declare_annotation_options();
}

void CommonArguments::declare_annotation_options() {
  command_line_.set_heading("Annotated recordings");
  command_line_
      .add_option("--coded", "PART", "What was annotated: span, whole, none, or 0-5:00,8:00-9:00",
                  [this](const std::string& part) {
                    dataset_options.annotated_ranges = AnnotatedRangeSpec::parse(part);
                  })
      .suggestions = {"span", "whole", "none"};
  command_line_.add_list_option("--subject", "NAME", dataset_options.subjects,
                                "Whose annotations to read, or 'all'; may be repeated");
  command_line_.add_number_option("--point-window", dataset_options.point_window, 0.01, 3600.0,
                                  "Seconds that a point event stands for (default: 1)");
  command_line_.add_list_option("--tier", "NAME", dataset_options.tiers,
                                "An ELAN tier to read; may be repeated");
  command_line_.add_flag("--tier-labels", dataset_options.tier_labels,
                         "Label ELAN annotations with their tier's name");
}

void CommonArguments::declare_video_options() {
  command_line_.set_heading("Input");
  command_line_.add_number_option("--fps", run_options.video.fps, 0.01, 10'000.0,
                                  "Frame rate to use instead of the video's own (images: 25)");
  command_line_.add_flag("--allow-partial", run_options.video.allow_partial,
                         "Accept a video that is cut short");
  command_line_.add_option(
      "--roi", "X,Y,W,H", "Look only at this region, in pixels",
      [this](const std::string& region) { run_options.video.roi = parse_roi(region); });
}

void CommonArguments::declare_runtime_options(bool cache_by_default) {
  command_line_.set_heading("Running");
  command_line_.add_number_option("--threads", run_options.threads, 0, 4096,
                                  "How many threads to use (default: every core)");
  use_cache_ = cache_by_default;
  command_line_.add_option("--cache", "DIR",
                           cache_by_default ? "Where to keep features (default: ~/.cache/kinema)"
                                            : "Where to keep features (default: nowhere)",
                           [this](const std::string& directory) {
                             if (directory.empty())
                               throw Error(ErrorCode::kInvalidArgument, "the path is empty");
                             cache_options_.directory = directory;
                             use_cache_ = true;
                           });
  command_line_.add_option(
      "--cache-limit", "SIZE", "Such as 500MB or 2.5GB (default: 10GB)",
      [this](const std::string& size) { cache_options_.size_limit = parse_size(size); });
  command_line_.add_flag("--no-cache", no_cache_, "Neither read nor write the cache");
  declare_console_options();
}

void CommonArguments::declare_console_options() {
  command_line_.set_heading("Output");
  command_line_.add_flag("--json", use_json, "Print results as JSON");
  command_line_
      .add_option("-q,--quiet", "", "Show no progress and no warnings, only errors",
                  [this](const std::string&) { console_.enable_quiet_mode(); })
      .is_flag = true;
}

void CommonArguments::declare_report_options() {
  command_line_.set_heading("Output");
  command_line_.add_path_option("--report", "FILE.html", report_path,
                                "Also write the results as one web page");
  command_line_.add_flag("--no-thumbnails", no_thumbnails_,
                         "Put no frame of any video in the report");
}

RunOptions CommonArguments::make_run_options() const {
  RunOptions options = run_options;
  if (use_cache_ && !no_cache_) options.cache = cache_options_;
  options.observer = &console_;
  options.workers = command_line_.workers();
  return options;
}

Recipe CommonArguments::load_recipe() const {
  return Recipe::load(recipe.value_or("default"), assignments);
}

Dataset CommonArguments::load_input_dataset() const {
  DatasetOptions options = dataset_options;
  options.keep_missing = run_options.skip_bad;
  Dataset data = load_dataset(list_input_paths(), options, console_);
  check_report(data.list_files());
  return data;
}

Dataset CommonArguments::load_test_dataset(const std::filesystem::path& path) const {
  DatasetOptions options = dataset_options;
  options.keep_missing = run_options.skip_bad;
  options.split_lists.clear();
  options.split.reset();
  Dataset data = load_dataset(path, options, console_);
  check_report(data.list_files());
  return data;
}

void CommonArguments::check_output(std::vector<std::filesystem::path> inputs,
                                   OutputKind kind) const {
  if (recipe) inputs.emplace_back(*recipe);
  kinema::check_output(output_path, inputs, kind);
  if (!is_standard_output(output_path)) console_.defer_print_errors();
}

void CommonArguments::check_report(std::vector<std::filesystem::path> inputs,
                                   std::vector<std::filesystem::path> outputs) const {
  if (report_path.empty()) return;
  if (report_path == "-" || is_standard_output(report_path)) {
    throw Error(ErrorCode::kInvalidArgument,
                "--report cannot be standard output, which receives the results");
  }
  inputs.insert(inputs.end(), {input_path, recipe.value_or("")});
  inputs.insert(inputs.end(), extra_input_paths_.begin(), extra_input_paths_.end());
  outputs.push_back(report_path);
  check_distinct_outputs(outputs);
  kinema::check_output(report_path, inputs);
  console_.defer_print_errors();
}

ReportOptions CommonArguments::make_report_options() const {
  std::string subject = input_path.string();
  if (!extra_input_paths_.empty())
    subject += fmt::format(" and {} more", extra_input_paths_.size());
  return {subject, command_line_.tokens(), !no_thumbnails_, make_run_options()};
}

bool check_distinct_outputs(const std::vector<std::filesystem::path>& outputs) {
  std::set<std::filesystem::path> seen_paths;
  bool uses_stdout = false;
  for (const auto& file : outputs) {
    if (file.empty()) continue;
    const bool is_stdout = is_standard_output(file);
    std::error_code resolve_error;  // Set for a pipe, which has no canonical path.
    const auto canonical_path = weakly_canonical(absolute(file), resolve_error);
    if (!seen_paths.insert(is_stdout ? "" : resolve_error ? file : canonical_path).second) {
      throw Error(ErrorCode::kOutputConflict,
                  fmt::format("{} is the path of two outputs", file.string()));
    }
    uses_stdout = uses_stdout || is_stdout;
  }
  return uses_stdout;
}

std::vector<std::string_view> list_recipe_names() {
  std::vector<std::string_view> names;
  names.reserve(list_built_in_recipes().size());
  for (const BuiltInRecipe& recipe : list_built_in_recipes()) names.push_back(recipe.name);
  return names;
}

}  // namespace kinema::cli
