#include "kinema/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <vector>

namespace kinema {
namespace {

struct Utf8Character {
  std::string_view bytes;
  /// Negative for a byte that is not valid UTF-8.
  utf8proc_int32_t code_point = -1;

  std::size_t get_display_width() const {
    return code_point < 0 ? 1 : utf8proc_charwidth(code_point);
  }
  bool is_control() const { return code_point < 0x20 || (code_point >= 0x7F && code_point < 0xA0); }
  /// True for line and paragraph separators, and for bidirectional embeddings, overrides and
  /// isolates.
  bool is_layout_control() const {
    return (code_point >= 0x2028 && code_point <= 0x202E) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
  }
};

std::vector<Utf8Character> decode_utf8(std::string_view text) {
  std::vector<Utf8Character> characters;
  while (!text.empty()) {
    Utf8Character& next = characters.emplace_back();
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         std::ssize(text), &next.code_point);
    next.bytes = text.substr(0, std::max<utf8proc_ssize_t>(length, 1));
    text.remove_prefix(next.bytes.size());
  }
  return characters;
}

std::string escape_unsafe_characters(std::string_view text, bool keep_newlines) {
  std::string escaped;
  for (const Utf8Character& character : decode_utf8(text)) {
    if (keep_newlines && character.code_point == '\n') {
      escaped += '\n';
    } else if (character.is_control() || character.is_layout_control()) {
      for (const unsigned char byte : character.bytes) escaped += fmt::format("\\x{:02x}", byte);
    } else {
      escaped += character.bytes;
    }
  }
  return escaped;
}

/// Returns the byte count of the longest prefix of [`next`, `end`) that fits in `width` columns.
template <class Iterator>
std::size_t count_bytes_within_width(Iterator next, Iterator end, std::size_t width) {
  std::size_t byte_count = 0;
  for (; next != end && next->get_display_width() <= width; ++next) {
    width -= next->get_display_width();
    byte_count += next->bytes.size();
  }
  return byte_count;
}

}  // namespace

std::string escape_text(std::string_view text) { return escape_unsafe_characters(text, false); }
std::string escape_multiline_text(std::string_view text) {
  return escape_unsafe_characters(text, true);
}

std::size_t get_display_width(std::string_view text) {
  std::size_t width = 0;
  for (const Utf8Character& character : decode_utf8(text)) width += character.get_display_width();
  return width;
}

std::string truncate_middle(std::string_view text, std::size_t max_width) {
  if (get_display_width(text) <= max_width) return std::string(text);
  if (max_width == 0) return "";
  const std::vector<Utf8Character> characters = decode_utf8(text);
  const std::size_t prefix_length =
      count_bytes_within_width(characters.begin(), characters.end(), max_width / 2);
  const std::size_t suffix_length =
      count_bytes_within_width(characters.rbegin(), characters.rend(), (max_width - 1) / 2);
  return fmt::format("{}…{}", text.substr(0, prefix_length),
                     text.substr(text.size() - suffix_length));
}

std::string quote_for_shell(std::string_view text) {
  if (text.find_first_of(" !\"#$&'()*;<>?[\\]^`{|}~") == std::string_view::npos) {
    return escape_text(text);
  }
  std::string quoted = "'";
  for (const char character : escape_text(text))
    quoted += character == '\'' ? R"('\'')" : std::string{character};
  return quoted + "'";
}

std::string format_count(std::size_t count, std::string_view singular, std::string_view plural) {
  return fmt::format("{} {}", count, count == 1 ? singular : plural);
}

std::string format_percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

}  // namespace kinema
