#pragma once

#include <string_view>

namespace kinema {

/// A hash of the library's sources and of its compiler, taken at build time.
std::string_view get_code_version();

}  // namespace kinema
