#pragma once

#include <fmt/format.h>

#include <utility>

#include "kinema/error.h"

namespace kinema {

/// Throws an Error with a formatted message. For bad input; a broken invariant asserts instead.
template <class... Args>
[[noreturn]] void throw_error(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace kinema
