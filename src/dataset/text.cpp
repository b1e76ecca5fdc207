#include "dataset/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <optional>
#include <span>

#include "core/throw_error.h"

namespace kinema {
namespace {

/// Returns nullopt if `text` is not valid UTF-8.
std::optional<std::string> map_unicode(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &mapped, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  if (size < 0) return std::nullopt;
  return std::string(mapped, mapped + size);
}

std::string read_bytes(const std::filesystem::path& file) {
  std::error_code error;
  const auto size = std::filesystem::file_size(file, error);
  if (error) throw_error(ErrorCode::kIo, "{}: {}", file.string(), error.message());
  if (size > kMaxTextBytes) {
    throw_error(ErrorCode::kLimitExceeded,
                "{} is larger than {} MB, the limit for a file of labels", file.string(),
                kMaxTextBytes >> 20);
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw_error(ErrorCode::kIo, "{}: {}", file.string(), std::generic_category().message(errno));
  }
  return bytes;
}

}  // namespace

std::string read_text(const std::filesystem::path& file) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::string bytes = read_bytes(file);
  std::string text;
  text.reserve(bytes.size());
  std::string_view remaining = bytes;
  for (std::size_t line_number = 1; !remaining.empty(); ++line_number) {
    std::string_view line = consume_line(remaining);
    // Concatenated files also have byte-order marks after the first line.
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (!is_utf8(line)) {
      throw_error(
          ErrorCode::kInvalidDataset,
          "{}:{}: this is not UTF-8 text; save the file as UTF-8 (in a spreadsheet, 'CSV UTF-8')",
          file.string(), line_number);
    }
    text.append(line).push_back('\n');
  }
  return text;
}

std::string read_ascii_prefix(const std::filesystem::path& file) {
  std::string bytes(kPrefixBytes, '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  std::erase_if(bytes, [](unsigned char byte) { return byte == 0 || byte > 127; });
  return bytes;
}

std::string_view consume_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

bool is_utf8(std::string_view text) {
  return text.find('\0') == std::string_view::npos && map_unicode(text, 0).has_value();
}

std::string_view trim_whitespace(std::string_view text) {
  for (std::size_t previous_size = 0; previous_size != text.size();) {
    previous_size = text.size();
    for (const std::string_view space : {" ", "\t", "\n", "\u00A0", "\u200B", "\u3000"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::vector<std::string_view> split_string(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(trim_whitespace(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::string normalize_nfc(std::string_view text) {
  return map_unicode(text, UTF8PROC_COMPOSE).value_or(std::string(text));
}

std::string normalize_nfd(std::string_view text) {
  return map_unicode(text, UTF8PROC_DECOMPOSE).value_or(std::string(text));
}

std::string fold_case(std::string_view text) {
  return map_unicode(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD).value_or(std::string(text));
}

std::string make_spelling_key(std::string_view name) {
  const std::optional<std::string> folded =
      map_unicode(name, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  if (!folded) return std::string(name);
  const auto is_digit = [](char character) { return character >= '0' && character <= '9'; };
  std::string key;
  bool follows_separator = false;
  for (std::string_view remaining = *folded; !remaining.empty();) {
    utf8proc_int32_t code_point = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(remaining.data()),
                         std::ssize(remaining), &code_point);
    const char category = utf8proc_category_string(code_point)[0];
    const bool is_sign =
        key.empty() && code_point == '-' && remaining.size() > 1 && is_digit(remaining[1]);
    const bool is_separator = (category == 'P' || category == 'Z') && !is_sign;
    if (follows_separator && !key.empty() && is_digit(key.back()) && is_digit(remaining[0]))
      key += ' ';
    if (!is_separator) key += remaining.substr(0, length);
    follows_separator = is_separator;
    remaining.remove_prefix(length);
  }
  return key.empty() ? *folded : key;
}

std::string format_quoted_list(const std::vector<std::string>& names) {
  const auto shown = std::span(names).first(std::min<std::size_t>(names.size(), 10));
  std::string list = fmt::format("'{}'", fmt::join(shown, "', '"));
  if (names.size() > shown.size()) list += fmt::format(" and {} more", names.size() - shown.size());
  return list;
}

}  // namespace kinema
