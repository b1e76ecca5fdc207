#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "extraction/frame_run.h"
#include "extraction/time_interval.h"
#include "features/extractor.h"
#include "kinema/run_options.h"
#include "motion/exposure.h"
#include "motion/zoom.h"
#include "recipe/stages.h"
#include "video/reader.h"

namespace kinema {

/// Returns the region of interest of `options` in a frame of `frame_size`, or nullopt for the full
/// frame. Throws if it does not lie within the frame. `name` identifies the video in messages.
std::optional<Roi> resolve_roi(const VideoOptions& options, Size frame_size,
                               const std::string& name);
Region convert_roi_to_region(Roi roi, Size frame_size);

/// A FrameChunk whose frames are decoded, but not yet scaled to the working size.
struct DecodedChunk {
  /// The first is the last or second last frame of the run's previous chunk.
  std::vector<Frame> frames;
  int resampled_frame_offset = 0;
  int resampled_frame_count = 0;
  /// The region of interest, and the zoomed view within it.
  Region region;
  Region view;
  Size working_size;
  ToneCurve tone_curve;
  FrameRun run;
  /// Later than `run.start` if the video starts late, or its first frames were skipped.
  double first_frame_time = 0;

  /// Scales the view to the working size, and applies the tone curve.
  FrameChunk render() const;
  /// Returns the region's change in grey levels from the first frame to the last, on a coarse grid.
  std::vector<std::int8_t> compute_change_map() const;
};

/// Splits frames into chunks with a fixed number of resampled frames. Chunks are the unit of
/// parallel work and of summation, so no result depends on the thread count.
class FrameChunker {
 public:
  /// `name` is the video's, for messages. `stated_rate` is its header's frame rate, or 0.
  FrameChunker(std::string name, const Recipe::Stages& recipe, const VideoOptions& options = {},
               double stated_rate = 0);

  /// Times count from the video's first frame, and must increase. A long pause ends a run.
  void push(Frame frame);
  /// Completes the current run, if any. Its end is `end_time`, or else estimated.
  void end_run(std::optional<double> end_time = std::nullopt);
  /// Returns the next complete chunk, if there is one.
  std::optional<DecodedChunk> pop_chunk();
  /// After `end_run`: an error message if the frames were too sparse, or every run too short.
  std::optional<std::string> validate_frames() const;
  bool has_received_frames() const { return first_time_.has_value(); }

 private:
  void start_run(const Frame& first_frame);
  void measure_frame_rate(const Frame& previous, const Frame& frame);
  std::optional<std::string> validate_frame_rate() const;
  void trim_frame_before_pause();
  void emit_full_chunks();
  void emit_chunk();
  void choose_region(Size displayed_size);
  void update_virtual_camera(DecodedChunk& chunk);

  std::string name_;
  const Recipe::Stages& recipe_;
  VideoOptions options_;
  double stated_rate_;
  /// The highest rate between two consecutive frames.
  double max_frame_rate_ = 0;
  double max_pause_seconds_;
  int chunk_length_;
  std::deque<DecodedChunk> complete_chunks_;
  /// The chunk being filled.
  DecodedChunk pending_chunk_;
  int pending_resampled_count_ = 0;
  std::optional<double> first_time_;
  std::int64_t run_first_index_ = 0;
  std::int64_t run_resampled_count_ = 0;
  std::int64_t max_run_resampled_count_ = 0;
  AutoExposure exposure_;
  AutoZoom zoom_;
  /// Downscaled copies of the frames in the latest update of the exposure and the zoom.
  std::vector<Image> preview_frames_;
};

/// Reads a stored video as chunks.
class FrameChunkReader {
 public:
  /// Reads only frames within both `range` and `interval`. The reader seeks to `interval.start`, so
  /// frame indices then do not count from the first frame.
  FrameChunkReader(const VideoInput& video, const Recipe::Stages& recipe, const RunOptions& options,
                   int decoder_threads = 1, FrameRange range = {}, TimeInterval interval = {});

  /// Throws instead of returning the last chunk if the video is too short for the recipe.
  std::optional<DecodedChunk> read_chunk();

  /// Opens the same video from its start, without repeating warnings.
  FrameChunkReader reopen() const;

  /// Returns the maximum pixel count of an analysed frame.
  int get_working_area() {
    return recipe_.format.area > 0 ? recipe_.format.area : reader_.get_display_size().area();
  }
  Size get_display_size() { return reader_.get_display_size(); }
  double get_source_rate() const { return reader_.get_source_rate(); }
  /// Returns the duration in the header, which may be wrong, or 0 if there is none.
  double get_expected_duration() const {
    return std::min(reader_.get_expected_duration(), interval_.end);
  }

 private:
  void finish(bool is_end_of_video);

  VideoInput video_;
  const Recipe::Stages& recipe_;
  VideoOptions video_options_;
  VideoReader reader_;
  FrameChunker chunker_;
  FrameRange range_;
  TimeInterval interval_;
  bool ended_ = false;
};

}  // namespace kinema
