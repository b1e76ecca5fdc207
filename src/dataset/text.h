#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kinema {

/// The maximum size of a label file: enough for a few million rows.
inline constexpr std::size_t kMaxTextBytes = std::size_t{256} << 20;

/// Reads a UTF-8 file, removes its byte-order mark, and converts all line endings to LF.
std::string read_text(const std::filesystem::path& file);

inline constexpr std::size_t kPrefixBytes = std::size_t{64} << 10;

/// Returns the ASCII bytes in the first `kPrefixBytes` of `file`, which suffice to detect the
/// table format.
std::string read_ascii_prefix(const std::filesystem::path& file);

/// Removes the first line from `text`, and returns it without its line ending.
std::string_view consume_line(std::string_view& text);

bool is_utf8(std::string_view text);

/// Removes leading and trailing whitespace, including no-break spaces.
std::string_view trim_whitespace(std::string_view text);

/// The trimmed parts between separators. There is at least one.
std::vector<std::string_view> split_string(std::string_view text, char separator);

/// Unicode normalization: most systems use NFC, while macOS file names use NFD. These two functions
/// and `fold_case` return invalid UTF-8 unchanged.
std::string normalize_nfc(std::string_view text);
std::string normalize_nfd(std::string_view text);

/// Returns the same string for all inputs that differ only in case.
std::string fold_case(std::string_view text);

/// Returns the same string for names that differ only in case, spacing, punctuation or Unicode
/// form. Signs and separators of numbers count, so "1.5", "15" and "-15" stay distinct.
std::string make_spelling_key(std::string_view name);

/// For messages: "'a', 'b', 'c' and 4 more".
std::string format_quoted_list(const std::vector<std::string>& names);

}  // namespace kinema
