#pragma once

#include <optional>

#include "kinema/events.h"

namespace kinema {

/// A run is a sequence of frames without a long pause. No motion is measured across two runs. This
/// describes a run as of one of its chunks.
struct FrameRun {
  /// 0 for the first run, even if its first frames were skipped.
  double start = 0;
  /// The end time of the chunk's last frame.
  double end = 0;
  /// In a run's first chunk, the end of the previous run. Otherwise equal to `start`.
  double gap_start = 0;
  /// Whether the chunk is the run's last.
  bool is_complete = false;

  std::optional<Gap> find_preceding_gap() const {
    return gap_start < start ? std::optional(Gap{gap_start, start}) : std::nullopt;
  }
};

}  // namespace kinema
