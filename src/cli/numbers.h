#pragma once

// Parsers for numeric option values. Each throws an Error that states the expected format.

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "kinema/error.h"
#include "kinema/video.h"

namespace kinema::cli {

template <class Number>
Number parse_number(std::string_view text, Number min_value, Number max_value) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_valid = error == std::errc() && end == text.data() + text.size();
  if (is_valid && number >= min_value && number <= max_value) return number;
  throw Error(
      ErrorCode::kInvalidArgument,
      fmt::format("'{}' is not {} from {} to {}", text,
                  std::is_integral_v<Number> ? "an integer" : "a number", min_value, max_value));
}

/// Parses a size such as "500MB" or "2.5 GiB" to bytes. The unit is required, because a limit of 10
/// bytes is never intended.
std::uint64_t parse_size(std::string_view text);

/// Reads "LEFT,TOP,WIDTH,HEIGHT".
Roi parse_roi(std::string_view text);

}  // namespace kinema::cli
