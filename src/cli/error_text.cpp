#include "cli/error_text.h"

#include <algorithm>
#include <map>

#include "kinema/error_text.h"

namespace kinema::cli {
namespace {

std::string get_option_name(const std::string& parameter) {
  static const std::map<std::string, std::string> kIrregularNames = {
      {"cache", "--no-cache"},     {"reconnect_for", "--reconnect"}, {"settings", "--set"},
      {"split_lists", "--splits"}, {"subjects", "--subject"},        {"tiers", "--tier"}};
  if (const auto found = kIrregularNames.find(parameter); found != kIrregularNames.end())
    return found->second;
  std::string name = "--" + parameter;
  std::ranges::replace(name, '_', '-');
  return name;
}

}  // namespace

std::string format_command_error(const Error& error) {
  return format_error(error, get_option_name);
}

}  // namespace kinema::cli
