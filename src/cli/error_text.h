#pragma once

#include <string>

#include "kinema/error.h"

namespace kinema::cli {

/// Returns the message of `error`, with the command option for its parameter.
std::string format_command_error(const Error& error);

}  // namespace kinema::cli
