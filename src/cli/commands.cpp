#include "cli/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "cli/error_text.h"
#include "cli/parser.h"

namespace kinema::cli {
namespace {

// clang-format off
constexpr const Command* kCommands[] = {
    &kTrain,
    &kPredict,
    &kScan,
    &kEvaluate,
    &kAnalyze,
    &kInspect,
    &kExtract,
    &kStudyPrecision,
    &kStudyReproducibility,
    &kStudySweep,
    &kStudyDescriptors,
    &kStudyFilters,
    &kStudySignatures,
    &kStudyVoting,
    &kRender,
    &kRecipes,
    &kDemo,
    &kCompletion,
};
// clang-format on

/// Returns one line for each command whose name starts with `prefix`.
std::string format_command_list(std::string_view prefix) {
  std::string text;
  for (const Command* command : kCommands) {
    if (!command->name.starts_with(prefix)) continue;
    text += fmt::format("  {:<23}{}\n", command->name, command->summary);
  }
  return text;
}

std::string format_main_help() {
  return fmt::format(R"(Kinema learns to recognise actions in video from a few labelled clips.

Usage: kinema COMMAND [OPTIONS]

Commands:
{}
Put each class's clips in a directory named after it, and then:
  kinema evaluate clips/
  kinema train clips/ -o actions.kinema
  kinema predict actions.kinema new-clip.mp4

'kinema COMMAND --help' tells more, and 'kinema --version' gives the version.
)",
                     format_command_list(""));
}

bool is_help_flag(const std::string& token) { return token == "--help" || token == "-h"; }

/// Handles `tokens` that name no command: throws EarlyExit for help or version, else UsageError.
[[noreturn]] void throw_help_or_usage_error(std::span<const std::string> tokens) {
  if (tokens.empty()) throw UsageError("a command is required\n\n" + format_main_help());
  const std::string& first_token = tokens.front();
  if (is_help_flag(first_token)) throw EarlyExit{format_main_help()};
  if (first_token == "--version") throw EarlyExit{"kinema " KINEMA_VERSION "\n"};
  const std::string subcommand_list = format_command_list(first_token + ' ');
  if (subcommand_list.empty()) {
    throw UsageError(fmt::format("'{}' is not a command\n\n{}", first_token, format_main_help()));
  }
  const std::string usage =
      fmt::format("Usage: kinema {0} NAME [OPTIONS]\n\n{1}\n'kinema {0} NAME --help' tells more.\n",
                  first_token, subcommand_list);
  if (tokens.size() == 1)
    throw UsageError(fmt::format("'{}' requires a subcommand\n\n{}", first_token, usage));
  if (is_help_flag(tokens[1])) throw EarlyExit{usage};
  throw UsageError(
      fmt::format("'{}' is not a subcommand of '{}'\n\n{}", tokens[1], first_token, usage));
}

ExitStatus dispatch_command(std::vector<std::string> tokens, Workers* workers, Console& console) {
  if (tokens.size() > 1 && tokens[1] == "help") {
    tokens.erase(tokens.begin() + 1);
    tokens.emplace_back("--help");
  }
  const std::span<const std::string> argument_tokens = std::span(tokens).subspan(1);
  const Command* command = nullptr;
  try {
    command = find_command(argument_tokens);
    if (command == nullptr) throw_help_or_usage_error(argument_tokens);
    const auto parse_options = [&](const std::deque<Option>& options) {
      parse_arguments(*command, options, argument_tokens.subspan(count_name_tokens(*command)));
    };
    CommandLine command_line(tokens, parse_options, workers);
    return command->run(command_line, console);
  } catch (const EarlyExit& early_exit) {
    console.print(early_exit.text);
    return ExitStatus::kSuccess;
  } catch (const UsageError& error) {
    console.print_error(command == nullptr ? error.what()
                                           : fmt::format("{}\nSee 'kinema {} --help'.",
                                                         error.what(), command->name));
    return ExitStatus::kUsageError;
  }
}

}  // namespace

std::span<const Command* const> list_commands() { return kCommands; }

std::size_t count_name_tokens(const Command& command) {
  return 1 + std::ranges::count(command.name, ' ');
}

const Command* find_command(std::span<const std::string> tokens) {
  for (const Command* command : kCommands) {
    const std::size_t token_count = count_name_tokens(*command);
    if (token_count > tokens.size()) continue;
    if (command->name == (token_count == 1 ? tokens[0] : tokens[0] + ' ' + tokens[1]))
      return command;
  }
  return nullptr;
}

ExitStatus run_command_line(std::vector<std::string> tokens, Workers* workers) {
  Console console;
  try {
    const auto status = dispatch_command(std::move(tokens), workers, console);
    console.check_print_error();
    return status;
  } catch (const std::bad_alloc&) {
    console.print_error("out of memory");
  } catch (const Error& error) {
    console.print_error(format_command_error(error));
  } catch (const std::exception& error) {
    console.print_error(error.what());
  }
  return ExitStatus::kFailure;
}

}  // namespace kinema::cli
