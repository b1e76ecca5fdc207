#pragma once

#include "api/recording_set.h"
#include "api/window_training.h"
#include "table/row_table.h"

namespace kinema {

struct EncodedClip {
  /// Not yet compacted.
  std::vector<float> signature;
  std::size_t moving_tube_count = 0;
  /// Set if there is no valid signature.
  std::optional<Error> error;
};

/// Encodes `clips`, which need not have been checked, in one pass over each video. Calls
/// `on_clip(index, clip)` from any thread, possibly concurrently.
void encode_clips(std::string_view task, const Encoding& encoding, std::span<const Clip> clips,
                  const RunOptions& options,
                  const std::function<void(std::size_t, EncodedClip)>& on_clip);

/// The encoded segments by position, before compaction.
struct SegmentSignatures {
  /// A row for each segment, and then perhaps one for each segment's mirror image.
  RowTable rows;
  std::vector<std::size_t> moving_tube_counts;
};

/// Encodes the segments of valid recordings and, in the same pass, the windows that `windows`
/// needs.
SegmentSignatures encode_segments(std::span<const Recording> recordings, const Encoding& encoding,
                                  const JobContext& context, bool include_mirrored = false,
                                  DetectorTrainer* windows = nullptr);

}  // namespace kinema
