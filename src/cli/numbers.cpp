#include "cli/numbers.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <string>

namespace kinema::cli {

std::uint64_t parse_size(std::string_view text) {
  double magnitude = -1;
  const char* const end = text.data() + text.size();
  std::string unit;
  for (const char* cursor = std::from_chars(text.data(), end, magnitude).ptr; cursor != end;
       ++cursor) {
    if (*cursor != ' ')
      unit += static_cast<char>(std::toupper(static_cast<unsigned char>(*cursor)));
  }
  const std::size_t prefix_index =
      unit.empty() ? std::string::npos : std::string_view("KMGT").find(unit[0]);
  if (prefix_index != std::string::npos) {
    unit.erase(0, 1);
    const double bytes = magnitude * std::pow(unit == "IB" ? 1024 : 1000, prefix_index + 1);
    if ((unit.empty() || unit == "B" || unit == "IB") && bytes >= 0 && bytes < 1e18) {
      return std::llround(bytes);
    }
  }
  throw Error(ErrorCode::kInvalidArgument,
              fmt::format("'{}' is not a size with a unit, such as 500MB or 2.5GB", text));
}

Roi parse_roi(std::string_view text) {
  if (std::ranges::count(text, ',') != 3) {
    throw Error(
        ErrorCode::kInvalidArgument,
        fmt::format("'{}' is not a region of four integers in pixels: left,top,width,height",
                    text));
  }
  Roi roi;
  for (int* field : {&roi.left, &roi.top, &roi.width, &roi.height}) {
    const std::string_view number = text.substr(0, text.find(','));
    *field = parse_number(number, 0, 100'000);
    text.remove_prefix(std::min(number.size() + 1, text.size()));
  }
  return roi;
}

}  // namespace kinema::cli
