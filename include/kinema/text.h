#pragma once

// Escaping and formatting of user-supplied text, such as labels and paths, for display.

#include <cstddef>
#include <string>
#include <string_view>

namespace kinema {

/// Escapes control characters, bidirectional formatting marks, invalid UTF-8 bytes and line breaks,
/// which a terminal would otherwise interpret.
std::string escape_text(std::string_view text);
/// Like `escape_text`, but preserves line breaks.
std::string escape_multiline_text(std::string_view text);

/// Returns the number of terminal columns that escaped text occupies.
std::size_t get_display_width(std::string_view text);
/// Fits escaped text in `max_width` columns. Removes the middle, since long names tend to differ at
/// an end.
std::string truncate_middle(std::string_view text, std::size_t max_width);

/// Escapes `text`, and quotes it if a shell would otherwise split or expand it.
std::string quote_for_shell(std::string_view text);

/// "1 clip", "2 clips".
std::string format_count(std::size_t count, std::string_view singular, std::string_view plural);
/// "94.4%" for 0.944.
std::string format_percent(double fraction);

}  // namespace kinema
