#pragma once

#include <span>
#include <string_view>

#include "cli/command_line.h"
#include "cli/console.h"

namespace kinema::cli {

enum class ExitStatus { kSuccess = 0, kFailure = 1, kUsageError = 2 };

struct Command {
  /// One token, or two for a subcommand, such as "study sweep".
  std::string_view name;
  std::string_view summary;
  /// The end of its `--help`.
  std::string_view help_footer;
  ExitStatus (*run)(CommandLine& command_line, Console& console);
};

// Each is defined in its own file, and listed in commands.cpp.
extern const Command kTrain;
extern const Command kPredict;
extern const Command kScan;
extern const Command kEvaluate;
extern const Command kAnalyze;
extern const Command kStudySweep;
extern const Command kStudyDescriptors;
extern const Command kStudyFilters;
extern const Command kStudySignatures;
extern const Command kStudyVoting;
extern const Command kInspect;
extern const Command kExtract;
extern const Command kStudyPrecision;
extern const Command kStudyReproducibility;
extern const Command kRender;
extern const Command kRecipes;
extern const Command kDemo;
extern const Command kCompletion;

/// Returns the commands in the order of the help text.
std::span<const Command* const> list_commands();
/// Returns the command whose name is a prefix of `tokens`, or null.
const Command* find_command(std::span<const std::string> tokens);
/// Returns the number of tokens in `command.name`.
std::size_t count_name_tokens(const Command& command);

/// Parses a command line, runs its command, and reports any failure.
ExitStatus run_command_line(std::vector<std::string> tokens, Workers* workers = nullptr);

}  // namespace kinema::cli
