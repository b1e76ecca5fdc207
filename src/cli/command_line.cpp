#include "cli/command_line.h"

#include <algorithm>
#include <cassert>

#include "kinema/error.h"

namespace kinema::cli {

Option& CommandLine::add_option(std::string names, std::string placeholder, std::string description,
                                ValueCallback on_value) {
  options_.push_back({std::move(names), std::move(placeholder), std::move(description), heading_,
                      std::move(on_value)});
  return options_.back();
}

Option& CommandLine::add_flag(std::string names, bool& target, std::string description) {
  Option& new_option = add_option(std::move(names), "", std::move(description),
                                  [&target](const std::string&) { target = true; });
  new_option.is_flag = true;
  return new_option;
}

Option& CommandLine::add_output_option(std::string names, std::filesystem::path& target,
                                       std::string description) {
  return add_option(std::move(names), "FILE", std::move(description),
                    [&target](const std::string& text) {
                      if (text.empty())
                        throw Error(ErrorCode::kInvalidArgument, "the path is empty");
                      target = text == "-" ? "/dev/stdout" : text;
                    });
}

Option& CommandLine::add_path_option(std::string names, std::string placeholder,
                                     std::filesystem::path& target, std::string description) {
  return add_option(std::move(names), std::move(placeholder), std::move(description),
                    [&target](const std::string& text) {
                      if (text.empty())
                        throw Error(ErrorCode::kInvalidArgument, "the path is empty");
                      target = text;
                    });
}

Option& CommandLine::add_list_option(std::string names, std::string placeholder,
                                     std::vector<std::string>& target, std::string description) {
  Option& new_option = add_option(std::move(names), std::move(placeholder), std::move(description),
                                  [&target](const std::string& text) { target.push_back(text); });
  new_option.is_repeatable = true;
  return new_option;
}

Option& CommandLine::find_option(std::string_view names) {
  const auto iterator = std::ranges::find(options_, names, &Option::names);
  assert(iterator != options_.end());
  return *iterator;
}

}  // namespace kinema::cli
