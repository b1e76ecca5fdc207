#include "report/privacy.h"

#include <algorithm>

#include "kinema/live.h"
#include "kinema/text.h"

namespace kinema::report {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;

std::string strip_parent_directories(std::string_view path) {
  const bool is_external = path.starts_with('/') || path.starts_with("../");
  const bool is_device = path.starts_with("/dev/") && path.rfind('/') == 4;
  const std::size_t last_separator = path.rfind('/', path.find_last_not_of('/'));
  if (!is_external || is_device || last_separator == 0 || last_separator == kNotFound)
    return std::string(path);
  return std::string("…").append(path.substr(last_separator));
}

/// Returns the index of the first absolute or "../" path at or after `start_index`, or
/// `text.size()`.
std::size_t find_external_path(std::string_view text, std::size_t start_index) {
  for (std::size_t index = start_index; index < text.size(); ++index) {
    const std::string_view rest = text.substr(index);
    const bool starts_word =
        index == 0 || std::string_view(" \n('\"=").find(text[index - 1]) != kNotFound;
    const bool is_path = rest.starts_with("../") || (rest[0] == '/' && !rest.starts_with("/ "));
    if (starts_word && is_path) return index;
  }
  return text.size();
}

std::string redact_argument(const std::string& argument) {
  std::size_t value_offset = 0;
  if (argument.starts_with("--")) {
    value_offset = argument.find('=') + 1;
  } else if (argument.starts_with('-') && argument.size() > 2) {
    value_offset = 2;  // As in -o/tmp/model.
  }
  return argument.substr(0, value_offset) + redact_name(argument.substr(value_offset));
}

}  // namespace

std::string redact_name(const std::string& name) {
  return name == "-" ? name : strip_parent_directories(redact_urls(get_display_name(name)));
}

std::string redact_text(std::string_view text) {
  const std::string sanitised = redact_urls(text);
  std::size_t start = find_external_path(sanitised, 0);
  std::string redacted = sanitised.substr(0, start);
  while (start < sanitised.size()) {
    // Directory names may contain spaces and commas, so a path extends to ": " or to the next path.
    const std::size_t next_start = find_external_path(sanitised, start + 1);
    const std::size_t end = std::min(sanitised.find(": ", start), next_start);
    redacted += strip_parent_directories(sanitised.substr(start, end - start)) +
                sanitised.substr(end, next_start - end);
    start = next_start;
  }
  return redacted;
}

std::string redact_command(std::span<const std::string> arguments) {
  if (arguments.empty()) return "";
  std::string line = quote_for_shell(arguments[0].substr(arguments[0].rfind('/') + 1));
  for (const std::string& argument : arguments.subspan(1))
    line += ' ' + quote_for_shell(redact_argument(argument));
  return line;
}

}  // namespace kinema::report
