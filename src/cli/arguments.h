#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "cli/console.h"
#include "kinema/dataset.h"
#include "kinema/output.h"
#include "kinema/protocol.h"
#include "kinema/recipe.h"
#include "kinema/report.h"
#include "kinema/run_options.h"

namespace kinema::cli {

/// The options that commands share. Each command declares the option groups that it accepts here,
/// and its own options directly on the CommandLine.
class CommonArguments {
 public:
  CommonArguments(CommandLine& command_line, Console& console)
      : command_line_(command_line), console_(console) {}

  /// Declares a positional argument of one or more paths. The first is stored in `input_path`.
  void declare_input_arguments(std::string name, std::string description);
  void declare_data_argument();
  Option& declare_output_option(std::string description);
  /// Declares `--protocol` and the related options.
  void declare_protocol_options();
  /// Declares the recipe, dataset, video and runtime options.
  void declare_training_options();
  void declare_recipe_options();
  Option& declare_set_option();
  void declare_dataset_options();
  void declare_annotation_options();
  void declare_video_options();
  /// Declares the thread, cache and console options.
  void declare_runtime_options(bool cache_by_default);
  /// `--json` and `--quiet`.
  void declare_console_options();
  void declare_report_options();

  std::vector<std::filesystem::path> list_input_paths() const;
  RunOptions make_run_options() const;
  Recipe load_recipe() const;
  /// Also checks that `report_path` is none of the dataset's files.
  Dataset load_input_dataset() const;
  /// Loads a second dataset with the same options, except `--splits` and `--split`.
  Dataset load_test_dataset(const std::filesystem::path& path) const;
  /// Throws if `output_path` is not writable, or is the recipe file or one of `inputs`.
  void check_output(std::vector<std::filesystem::path> inputs, OutputKind kind) const;
  /// Checks `report_path` likewise, if it is set. It must also differ from each of `outputs`.
  void check_report(std::vector<std::filesystem::path> inputs,
                    std::vector<std::filesystem::path> outputs = {}) const;
  ReportOptions make_report_options() const;
  /// Does nothing if `report_path` is empty. Call it last, so that its failure loses no other
  /// result.
  template <class... Result>
  void write_report(const Result&... result) const {
    if (!report_path.empty()) kinema::write_report(report_path, result..., make_report_options());
  }

  std::filesystem::path input_path;
  std::filesystem::path output_path;
  /// Empty unless a report is requested.
  std::filesystem::path report_path;
  std::optional<std::string> recipe;
  std::vector<std::string> assignments;
  /// `make_run_options` adds the cache and the observer.
  RunOptions run_options;
  DatasetOptions dataset_options;
  EvaluateOptions evaluate_options;
  bool use_json = false;

 private:
  CommandLine& command_line_;
  Console& console_;
  std::vector<std::filesystem::path> extra_input_paths_;
  CacheOptions cache_options_;
  bool use_cache_ = false;
  bool no_cache_ = false;
  bool no_thumbnails_ = false;
};

/// Throws if two of `outputs` are the same file; empty paths are ignored. Returns whether one is
/// standard output.
bool check_distinct_outputs(const std::vector<std::filesystem::path>& outputs);

/// The names of the built-in recipes.
std::vector<std::string_view> list_recipe_names();

}  // namespace kinema::cli
