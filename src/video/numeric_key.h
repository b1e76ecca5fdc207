#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>

namespace kinema {

inline constexpr std::string_view kDigits = "0123456789";

/// Returns `name` with each number zero-padded to 24 digits, so that 9 sorts before 10.
inline std::string make_natural_sort_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const std::string_view number = name.substr(0, name.find_first_not_of(kDigits));
    key += number.empty() ? std::string(1, name[0]) : fmt::format("{:0>24}", number);
    name.remove_prefix(std::max<std::size_t>(number.size(), 1));
  }
  return key;
}

}  // namespace kinema
