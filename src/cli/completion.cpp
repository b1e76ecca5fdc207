// The scripts query the program for completion candidates, so they never go out of date.

#include <algorithm>
#include <map>
#include <set>

#include "cli/commands.h"

namespace kinema::cli {
namespace {

// If the program returns no candidates, each shell completes file names.
constexpr char kBashScript[] = R"sh(_kinema() {
  mapfile -t COMPREPLY < <(kinema completion words -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _kinema kinema
)sh";

constexpr char kZshScript[] = R"sh(#compdef kinema
_kinema() {
  local -a offers=(${(f)"$(kinema completion words -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -a offers || _files
}
if [[ $funcstack[1] == _kinema ]]; then _kinema; else compdef _kinema kinema; fi
)sh";

constexpr char kFishScript[] = R"sh(function __kinema_offers
    set -l word (commandline -ct)
    kinema completion words -- (commandline -opc)[2..] "$word" 2>/dev/null | string match -r '.+'
end
complete -c kinema -n '__kinema_offers >/dev/null' -f -a '(__kinema_offers)'
)sh";

using CompletionCandidates = std::set<std::string>;

std::vector<std::string> split_option_names(const Option& option) {
  std::vector<std::string> names;
  for (std::size_t start = 0; start < option.names.size(); start += names.back().size() + 1) {
    names.push_back(option.names.substr(start, option.names.find(',', start) - start));
  }
  return names;
}

CompletionCandidates list_option_candidates(const std::deque<Option>& options,
                                            const std::string& previous_token,
                                            const std::string& prefix) {
  CompletionCandidates candidates;
  if (prefix.starts_with('-')) candidates.emplace("--help");
  for (const Option& option : options) {
    const std::vector<std::string> names = split_option_names(option);
    if (option.is_positional()) {
      candidates.insert(option.suggestions.begin(), option.suggestions.end());
    } else if (!option.is_flag && std::ranges::count(names, previous_token) > 0) {
      return {option.suggestions.begin(), option.suggestions.end()};
    } else if (prefix.starts_with('-') && !option.heading.empty()) {
      candidates.insert(names.back());
    }
  }
  return candidates;
}

CompletionCandidates list_command_candidates(std::span<const std::string> complete_tokens) {
  const std::string parent_prefix = complete_tokens.empty() ? "" : complete_tokens.front() + ' ';
  CompletionCandidates candidates;
  for (const Command* command : list_commands()) {
    if (!command->name.starts_with(parent_prefix)) continue;
    const std::string_view name_suffix = command->name.substr(parent_prefix.size());
    candidates.emplace(name_suffix.substr(0, name_suffix.find(' ')));
  }
  return candidates;
}

std::string format_matching_candidates(const std::string& prefix,
                                       const CompletionCandidates& candidates) {
  std::string text;
  for (const std::string& candidate : candidates) {
    if (candidate.starts_with(prefix)) text += candidate + '\n';
  }
  return text;
}

/// Throws EarlyExit with the completion candidates for the last of `tokens`.
ExitStatus complete_last_token(const std::vector<std::string>& tokens, Console& console) {
  const std::string& prefix = tokens.back();
  const std::span<const std::string> complete_tokens = std::span(tokens).first(tokens.size() - 1);
  const Command* command = find_command(complete_tokens);
  if (command == nullptr)
    throw EarlyExit{format_matching_candidates(prefix, list_command_candidates(complete_tokens))};
  CommandLine command_line(tokens, [&](const std::deque<Option>& options) {
    throw EarlyExit{format_matching_candidates(
        prefix, list_option_candidates(options, complete_tokens.back(), prefix))};
  });
  return command->run(command_line, console);
}

ExitStatus run_completion(CommandLine& command_line, Console& console) {
  // The tokens of an incomplete line bypass the parser: they may be empty or contain `--help`.
  const std::vector<std::string>& tokens = command_line.tokens();
  if (tokens.size() > 4 && tokens[2] == "words" && tokens[3] == "--") {
    return complete_last_token({tokens.begin() + 4, tokens.end()}, console);
  }
  const std::map<std::string, const char*> scripts = {
      {"bash", kBashScript}, {"fish", kFishScript}, {"zsh", kZshScript}};
  std::string shell;
  command_line
      .add_option("SHELL", "", "bash, zsh or fish", [&](const std::string& name) { shell = name; })
      .set_required()
      .suggestions = {"bash", "fish", "zsh"};
  command_line.parse();
  if (!scripts.contains(shell)) throw UsageError("SHELL must be bash, zsh or fish");
  console.print(scripts.at(shell));
  return ExitStatus::kSuccess;
}

}  // namespace

constinit const Command kCompletion{"completion", "Print a script that lets a shell complete words",
                                    R"(Examples:
  kinema completion bash > ~/.local/share/bash-completion/completions/kinema
  kinema completion fish > ~/.config/fish/completions/kinema.fish
  source <(kinema completion zsh))",
                                    run_completion};

}  // namespace kinema::cli
