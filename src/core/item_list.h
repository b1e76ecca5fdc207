#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace kinema {

/// Formats the first `max_count` items, one per line, for the end of a message.
inline std::string format_item_list(const std::vector<std::string>& items, std::size_t max_count) {
  std::string text;
  for (std::size_t index = 0; index < items.size() && index < max_count; ++index) {
    text += "\n  " + items[index];
  }
  if (items.size() > max_count) text += fmt::format("\n  and {} more", items.size() - max_count);
  return text;
}

}  // namespace kinema
