#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>

#include "kinema/events.h"
#include "kinema/live.h"
#include "kinema/model.h"
#include "kinema/run_options.h"

namespace kinema {

struct ScanOptions {
  /// Reports no event for motion that resembles none of the model's classes. This also misses
  /// atypical events of those classes.
  bool reject_unknown = false;
  /// Multiplies the transition cost of starting or ending an event. 0 disables smoothing.
  double smoothing = 1;
  /// The maximum size of `ScanResult::uncertain_segments`.
  std::size_t max_uncertain_segments = 20;
  /// Whether a window model reads and writes descriptors in `RunOptions::cache`. They take hundreds
  /// of megabytes per hour of video.
  bool cache_descriptors = true;
};

/// Detects the events in a video file or a directory of numbered images. Memory does not grow with
/// its length.
ScanResult scan(const Model& model, const std::filesystem::path& video, ScanListener& listener,
                const ScanOptions& scan_options = {}, const RunOptions& options = {});

/// The same for a video that may be in memory. With workers, `listener` receives the time steps and
/// final events only after the scan completes.
ScanResult scan_video_input(const Model& model, const VideoInput& video, ScanListener& listener,
                            const ScanOptions& scan_options = {}, const RunOptions& options = {});

/// The result for one video of a batch: its final events or an error.
struct ScannedVideo {
  std::filesystem::path path;
  double duration = 0;
  std::vector<Event> events{};
  std::optional<Error> error{};
  std::vector<Gap> gaps{};
  /// Only with `BatchScanOptions::keep_time_steps`.
  std::vector<Moment> time_steps{};
  std::vector<UncertainSegment> uncertain_segments{};

  /// Passes the time steps, events and gaps to `listener`, each gap after all that precedes it.
  void replay(ScanListener& listener) const;
};

struct BatchScanOptions {
  bool keep_time_steps = false;
  /// Where the result of each finished video is stored. A later call with the same model and
  /// options does not scan that video again, unless its file has changed.
  std::optional<CacheOptions> checkpoints{};
};

/// Scans `videos` in parallel, and calls `on_result` serially, in input order.
void scan_videos(const Model& model, std::span<const VideoInput> videos,
                 const ScanOptions& scan_options, const RunOptions& options,
                 const std::function<void(const ScannedVideo&)>& on_result,
                 const BatchScanOptions& batch_options = {});

/// Finds events in live video, until it ends or is stopped. If the source fails, the open events
/// are closed before the error is thrown.
ScanResult scan(const Model& model, const LiveSource& source, ScanListener& listener,
                const ScanOptions& scan_options = {}, const RunOptions& options = {});

/// A non-owning view of 8-bit grey pixels, from 0 (black) to 255 (white), upright and square.
struct GreyFrame {
  const std::uint8_t* pixels = nullptr;
  int width = 0;
  int height = 0;
  /// Bytes from one row to the next.
  std::ptrdiff_t stride = 0;
};

/// Finds events in frames that come one at a time, at any size and rate. All work is done, and the
/// listener is called, within `push` and `finish`.
class Scanner {
 public:
  /// The listener must outlive the scanner. Of `options`, only the region of interest applies.
  Scanner(const Model& model, ScanListener& listener, const ScanOptions& scan_options = {},
          const VideoOptions& options = {});
  Scanner(Scanner&&) noexcept;
  Scanner& operator=(Scanner&&) noexcept;
  ~Scanner();

  /// Copies the frame. `time` is in seconds on any clock, which events then use too, and must be
  /// later than the last. A long gap closes the open events.
  void push(const GreyFrame& frame, double time);
  /// Closes the open events.
  ScanResult finish() &&;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kinema
