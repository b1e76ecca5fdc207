#pragma once

#include <optional>
#include <string>

#include "scan/block_scan.h"

namespace kinema {

/// Scans pushed frames on the caller's thread, with the same stages as a file scan.
class FrameScan {
 public:
  /// `name` is the source's, for messages. The listener must outlive the scan.
  FrameScan(Model model, const std::string& name, ScanListener& listener,
            const ScanOptions& scan_options, const VideoOptions& video_options);

  /// Times may be on any clock, and must increase. A long gap closes the open events.
  void push(Frame frame);
  /// Once, after the last frame.
  /// Without `end_time`, it is estimated from the frames that were pushed.
  ScanResult finish(std::optional<double> end_time = {}, bool interrupted = false);
  /// After `finish`: an error message if there were frames, but too few to classify.
  std::optional<std::string> validate_frames() const {
    return block_scan_ ? chunker_.validate_frames() : std::nullopt;
  }

 private:
  void scan_complete_chunks();

  Model model_;
  ScanListener& listener_;
  ScanOptions scan_options_;
  FrameChunker chunker_;
  FrameLoop loop_;
  /// Set by the first frame, from which times and indices then count.
  std::optional<BlockScan> block_scan_;
  double origin_ = 0;
  std::int64_t first_index_ = 0;
};

}  // namespace kinema
