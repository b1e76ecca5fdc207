#pragma once

#include <functional>
#include <string>

#include "kinema/error.h"

namespace kinema {

/// Returns a front end's name for an `Error::parameter`, such as "--skip-bad" for "skip_bad".
using ParameterFormatter = std::function<std::string(const std::string&)>;

/// Returns the message of `error`, with a reference to its parameter at the end of the first line.
/// Each error of a `BatchError` gets its own reference.
std::string format_error(const Error& error, const ParameterFormatter& format_parameter);

}  // namespace kinema
