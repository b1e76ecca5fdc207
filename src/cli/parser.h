#pragma once

#include "cli/commands.h"

namespace kinema::cli {

/// Passes each of `tokens`, which follow the command name, to its option. Throws `UsageError`, or
/// `EarlyExit` with the help text.
void parse_arguments(const Command& command, const std::deque<Option>& options,
                     std::span<const std::string> tokens);

}  // namespace kinema::cli
