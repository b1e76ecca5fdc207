#pragma once

#include <cstddef>
#include <string>

namespace kinema::cli {

/// The progress of one task.
struct Progress {
  std::string task;
  /// Zero if the total is unknown.
  std::size_t step_count = 0;
  double completed_steps = 0;
  std::size_t frame_count = 0;

  /// Returns one line of at most `width` columns, for `elapsed_seconds` since the task began.
  std::string format_line(double elapsed_seconds, std::size_t width) const;
};

}  // namespace kinema::cli
