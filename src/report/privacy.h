#pragma once

// Reports are shared, so they omit the parent directories of files, which can identify the user,
// and the credentials of camera URLs.

#include <span>
#include <string>
#include <string_view>

namespace kinema::report {

/// Returns a relative path unchanged, "…/clips" for "/home/ada/clips", and only the scheme and host
/// of a URL.
std::string redact_name(const std::string& name);

/// Applies the same redaction to the paths and URLs in `text`.
std::string redact_text(std::string_view text);

/// Returns a redacted, shell-quoted command line. `arguments[0]` is the program.
std::string redact_command(std::span<const std::string> arguments);

}  // namespace kinema::report
