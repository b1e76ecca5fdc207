#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/numbers.h"
#include "kinema/workers.h"

namespace kinema::cli {

/// One argument that a command takes.
struct Option {
  /// Such as "-o,--output", or "DATA" for a positional one.
  std::string names;
  /// The name of its value in the help text. Empty for a flag and for a positional argument.
  std::string placeholder;
  std::string description;
  /// Its section in the help text. An option with an empty heading is accepted but hidden.
  std::string heading;
  /// An Error that it throws is reported as a usage error.
  std::function<void(const std::string&)> on_value;

  bool is_flag = false;
  bool is_required = false;
  /// May be given more than once. A positional argument then consumes all remaining tokens.
  bool is_repeatable = false;
  /// The names of options that must not, or must, be given with it.
  std::vector<std::string> excluded_options{};
  std::vector<std::string> required_options{};
  /// Shell completion candidates for its value, used instead of file names.
  std::vector<std::string> suggestions{};

  bool is_positional() const { return !names.starts_with('-'); }
  Option& set_required() {
    is_required = true;
    return *this;
  }
  template <class Names>
  Option& set_suggestions(const Names& values) {
    suggestions.assign(std::begin(values), std::end(values));
    return *this;
  }
};

/// The argument tokens of a command. The command declares its options, and then calls `parse`.
class CommandLine {
 public:
  using ValueCallback = std::function<void(const std::string&)>;
  /// Passes each token to its option, or throws EarlyExit to skip the command, as for `--help`.
  using Parser = std::function<void(const std::deque<Option>&)>;

  CommandLine(std::vector<std::string> tokens, Parser parser, Workers* workers = nullptr)
      : tokens_(std::move(tokens)), parser_(std::move(parser)), workers_(workers) {}

  /// All tokens, starting with the program name.
  const std::vector<std::string>& tokens() const { return tokens_; }
  /// The workers that read videos, or null to read them in this process.
  Workers* workers() const { return workers_; }

  /// Sets the help section of the options that are added afterwards.
  void set_heading(std::string text) { heading_ = std::move(text); }
  Option& add_option(std::string names, std::string placeholder, std::string description,
                     ValueCallback on_value);
  Option& add_flag(std::string names, bool& target, std::string description);
  /// Adds a file to write, where `-` is standard output.
  Option& add_output_option(std::string names, std::filesystem::path& target,
                            std::string description);
  Option& add_path_option(std::string names, std::string placeholder, std::filesystem::path& target,
                          std::string description);
  /// An option that may be repeated.
  Option& add_list_option(std::string names, std::string placeholder,
                          std::vector<std::string>& target, std::string description);
  template <class Target, class Number>
  Option& add_number_option(const std::string& names, Target& target, Number min_value,
                            Number max_value, const std::string& description) {
    return add_option(names, "N", description, [=, &target](const auto& text) {
      target = parse_number(text, min_value, max_value);
    });
  }
  /// Returns the previously added option with these `names`.
  Option& find_option(std::string_view names);

  void parse() const { parser_(options_); }

 private:
  std::vector<std::string> tokens_;
  Parser parser_;
  Workers* workers_;
  std::string heading_ = "Options";
  std::deque<Option> options_;
};

/// Ends a command with exit status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Thrown to print `text` and exit successfully without running the command.
struct EarlyExit {
  std::string text;
};

}  // namespace kinema::cli
