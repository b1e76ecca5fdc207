#pragma once

#include <optional>
#include <string_view>

namespace kinema {

/// Parses `83.5`, `83,5`, `1:23.5` or `00:01:23.500`, all to exactly the same value. Returns
/// nullopt for any other text, including negative times.
std::optional<double> parse_seconds(std::string_view text);

/// Whether the separator in a time such as `1,250` or `1.250` could be a thousands separator.
bool has_ambiguous_separator(std::string_view text);

}  // namespace kinema
