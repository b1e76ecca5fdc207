#pragma once

// Guards against CSV injection: a spreadsheet evaluates a cell that starts like a formula, unless
// it is prefixed with an apostrophe.

#include <string>
#include <string_view>

namespace kinema {

/// Ignores leading apostrophes, so that escaping is always reversible.
inline bool is_formula_like(std::string_view text) {
  const std::size_t first_index = text.find_first_not_of('\'');
  return first_index != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first_index]) != std::string_view::npos;
}

inline std::string escape_formula(std::string_view text) {
  return (is_formula_like(text) ? "'" : "") + std::string(text);
}

/// The inverse of `escape_formula`.
inline std::string_view unescape_formula(std::string_view cell) {
  return cell.starts_with('\'') && is_formula_like(cell) ? cell.substr(1) : cell;
}

}  // namespace kinema
