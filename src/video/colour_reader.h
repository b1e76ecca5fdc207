#pragma once

#include <limits>
#include <vector>

#include "video/reader.h"

namespace kinema {

/// Packed RGB: three bytes per pixel, with no row padding.
struct RgbImage {
  Size size;
  std::vector<std::uint8_t> pixels;

  ByteImageView view() const { return {pixels.data(), size, 3 * size.width}; }
};

struct ColourFrame {
  RgbImage image;
  /// Seconds from the video's first frame, on the same clock as Frame::time.
  double time = 0;
  /// The number of resampled frames at ColourReadOptions::rate that map to this frame; at least 1.
  int resampled_frame_count = 1;
};

struct ColourReadOptions {
  VideoOptions video{};
  /// In seconds. The first frame returned is the one that is displayed at `start`.
  double start = 0;
  double end = std::numeric_limits<double>::infinity();
  /// The resampling rate in frames per second. 0 yields every frame.
  double rate = 0;
  /// Receives warnings about corrupt data. May be null.
  Observer* observer = nullptr;
};

/// Streams an interval of a video in RGB, as a player would display it. Seeks to `start` if the
/// file has an index. The caller applies the region of interest.
class ColourReader {
 public:
  explicit ColourReader(const std::filesystem::path& path, const ColourReadOptions& options = {});
  ~ColourReader();

  /// Returns the display size of the video's first frame.
  Size get_display_size() const;
  /// Read from the header, as in VideoReader.
  double get_expected_duration() const;
  double get_source_rate() const;

  /// Returns the next frame, scaled to `size`. Yields no frames if the video ends before `start`.
  std::optional<ColourFrame> read_frame(Size size);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Returns the largest size with even dimensions that has the aspect ratio of `display_size` and
/// fits in `max_size`.
Size fit_size_within(Size display_size, Size max_size);

}  // namespace kinema
