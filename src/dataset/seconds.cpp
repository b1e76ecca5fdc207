#include "dataset/seconds.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

namespace kinema {
namespace {

template <class Number>
std::optional<Number> parse_complete_number(std::string_view text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Parses `M:SS` or `H:MM:SS` into integer seconds.
std::optional<unsigned long long> parse_clock_time(std::string_view text) {
  if (std::ranges::count(text, ':') > 2) return std::nullopt;
  unsigned long long total_seconds = 0;
  for (bool is_first = true;; is_first = false) {
    const std::size_t colon_index = text.find(':');
    const auto part = parse_complete_number<unsigned>(text.substr(0, colon_index));
    if (!part || (!is_first && *part >= 60)) return std::nullopt;
    total_seconds = total_seconds * 60 + *part;
    if (colon_index == std::string_view::npos) return total_seconds;
    text.remove_prefix(colon_index + 1);
  }
}

}  // namespace

std::optional<double> parse_seconds(std::string_view text) {
  std::string number(text);
  std::ranges::replace(number, ',', '.');
  if (number.find(':') != std::string::npos) {
    // Rewritten as digits, since adding a fraction to the minutes would round differently.
    const std::size_t point_index = std::min(number.find('.'), number.size());
    const auto integer_seconds = parse_clock_time(text.substr(0, point_index));
    if (!integer_seconds) return std::nullopt;
    number.replace(0, point_index, std::to_string(*integer_seconds));
  }
  const auto seconds = parse_complete_number<double>(number);
  if (!seconds || !std::isfinite(*seconds) || *seconds < 0) return std::nullopt;
  return seconds;
}

bool has_ambiguous_separator(std::string_view text) {
  const std::size_t separator_index = text.find_first_of(",.:");
  return separator_index >= 1 && separator_index <= 3 && text.size() == separator_index + 4 &&
         text[0] != '0' && text[separator_index] != ':';
}

}  // namespace kinema
