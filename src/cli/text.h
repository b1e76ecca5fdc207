#pragma once

#include <algorithm>

#include "kinema/text.h"

namespace kinema::cli {

/// Pads `text`, which must already be escaped, with trailing spaces to `width` columns.
inline std::string pad_right(std::string_view text, std::size_t width) {
  return std::string(text).append(width - std::min(width, get_display_width(text)), ' ');
}

}  // namespace kinema::cli
