#pragma once

#include <array>
#include <vector>

#include "features/descriptor_location.h"
#include "kinema/matrix.h"

namespace kinema {

/// Returns a row for each location: time, x, y, level.
inline Matrix make_location_table(const std::vector<DescriptorLocation>& locations) {
  Matrix table(0, 4);
  for (const DescriptorLocation& location : locations) {
    table.append_row(std::array{static_cast<float>(location.time), location.frame_position.x,
                                location.frame_position.y, static_cast<float>(location.level)});
  }
  return table;
}

}  // namespace kinema
