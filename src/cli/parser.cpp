// CLI11 is slow to compile, so no other file includes it.

#include "cli/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "kinema/error.h"

namespace kinema::cli {
namespace {

/// Shows an option's placeholder, without CLI11's "Needs" and "Excludes" annotations.
class PlainFormatter : public CLI::Formatter {
 public:
  PlainFormatter() { column_width(22); }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_size() == 0 ? "" : " " + option->get_type_name();
  }
};

void apply_option_value(const Option& option, const std::string& text) {
  try {
    option.on_value(text);
  } catch (const Error& error) {
    throw CLI::ValidationError(option.names, error.what());
  }
}

void apply_remaining_tokens(const CLI::App& app, const Option& option) {
  bool is_after_separator = false;
  for (const std::string& token : app.remaining()) {
    if (is_after_separator || !token.starts_with('-')) {
      apply_option_value(option, token);
    } else if (token == "--") {
      is_after_separator = true;
    } else {
      throw CLI::ExtrasError({token});
    }
  }
}

CLI::Option* register_option(CLI::App& app, const Option& option) {
  if (option.is_flag) {
    return app.add_flag_callback(
        option.names, [&] { apply_option_value(option, ""); }, option.description);
  }
  if (option.is_repeatable && !option.is_positional()) {
    const auto apply_values = [&](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) apply_option_value(option, text);
    };
    return app
        .add_option_function<std::vector<std::string>>(option.names, apply_values,
                                                       option.description)
        ->allow_extra_args(false);
  }
  // A multi-value option is unsuitable, because CLI11 parses a file name such as "[1,2]" as a list.
  if (option.is_repeatable)
    app.allow_extras()->callback([&] { apply_remaining_tokens(app, option); });
  return app.add_option_function<std::string>(
      option.names, [&](const std::string& text) { apply_option_value(option, text); },
      option.description);
}

}  // namespace

// Each command has its own parser, because a CLI11 subcommand stops parsing at `--`.
void parse_arguments(const Command& command, const std::deque<Option>& options,
                     std::span<const std::string> tokens) {
  CLI::App app(std::string(command.summary), "kinema " + std::string(command.name));
  app.set_help_flag("-h,--help", "Show this help");
  app.formatter(std::make_shared<PlainFormatter>());
  std::vector<CLI::Option*> registered_options;
  for (const Option& option : options) {
    registered_options.push_back(
        register_option(app, option)->group(option.heading)->required(option.is_required));
    if (!option.is_flag) registered_options.back()->type_name(option.placeholder);
  }
  for (std::size_t index = 0; index < options.size(); ++index) {
    for (const std::string& other : options[index].excluded_options)
      registered_options[index]->excludes(other);
    for (const std::string& other : options[index].required_options)
      registered_options[index]->needs(other);
  }
  try {
    app.parse(std::vector<std::string>(tokens.rbegin(), tokens.rend()));
  } catch (const CLI::CallForHelp&) {
    // Not as a footer, which newer versions of CLI11 reflow.
    std::string help = app.help();
    help.erase(help.find_last_not_of('\n') + 1);
    throw EarlyExit{help + "\n\n" + std::string(command.help_footer) + '\n'};
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
}

}  // namespace kinema::cli
