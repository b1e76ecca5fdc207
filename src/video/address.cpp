#include "video/address.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "kinema/live.h"

namespace kinema {
namespace {

constexpr std::string_view kSchemeSeparator = "://";

bool is_alphanumeric(unsigned char byte) { return std::isalnum(byte) != 0; }

/// Returns an empty string if an unescaped password could be misparsed as the host or port.
std::string_view extract_host_and_port(std::string_view after_scheme) {
  std::string_view host = after_scheme.substr(0, after_scheme.find_first_of("/?#"));
  if (after_scheme.find('@', host.size()) != std::string_view::npos) return {};
  host.remove_prefix(host.rfind('@') + 1);
  const std::size_t colon_index = host.find(':', host.starts_with('[') ? host.find(']') : 0);
  const bool port_is_number =
      colon_index == std::string_view::npos ||
      host.find_first_not_of("0123456789", colon_index + 1) == std::string_view::npos;
  return port_is_number ? host : "";
}

std::string redact_url(std::string_view address) {
  const std::size_t authority_offset = address.find(kSchemeSeparator) + kSchemeSeparator.size();
  const std::string_view host = extract_host_and_port(address.substr(authority_offset));
  return std::string(address.substr(0, authority_offset)).append(host.empty() ? "..." : host);
}

}  // namespace

std::string parse_scheme(std::string_view address) {
  std::string scheme(address.begin(), std::ranges::find_if_not(address, is_alphanumeric));
  if (!address.substr(scheme.size()).starts_with(kSchemeSeparator)) return "";
  for (char& letter : scheme) letter = std::tolower(static_cast<unsigned char>(letter));
  return scheme;
}

bool is_live(const std::string& address) {
  if (address == "-" || address == "/dev/stdin") return true;
  std::error_code ignored_error;
  const auto status = std::filesystem::status(address, ignored_error);
  return exists(status) ? is_fifo(status) || is_character_file(status)
                        : !parse_scheme(address).empty();
}

std::string get_display_name(const std::string& address) {
  if (address == "-") return "standard input";
  if (parse_scheme(address).empty()) return address;
  return redact_url(address);
}

std::string redact_urls(std::string_view text) {
  std::string redacted;
  for (std::size_t separator_index = 0;
       (separator_index = text.find(kSchemeSeparator)) != std::string_view::npos;) {
    // A password may contain spaces, so the URL extends at least to the line's last `@`.
    const std::string_view line = text.substr(0, text.find('\n', separator_index));
    const std::size_t at_sign_index = line.rfind('@');
    std::size_t end = std::min(line.find(' ', at_sign_index == std::string_view::npos
                                                  ? separator_index
                                                  : std::max(at_sign_index, separator_index)),
                               line.size());
    if (std::string_view(":,;'").find(line[end - 1]) != std::string_view::npos) --end;
    redacted += redact_url(line.substr(0, end));
    text.remove_prefix(end);
  }
  return redacted.append(text);
}

}  // namespace kinema
