#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "video/source.h"

namespace kinema {

/// A video whose frames can be decoded independently, in any order.
struct ImageSequence {
  std::int64_t image_count = 0;
  std::string codec{};
  /// Throws for a damaged image.
  std::function<DecodedFrame(std::int64_t index)> decode_image{};
  bool skips_damaged_images = true;
  /// The frames per second that the format states.
  std::optional<double> rate{};
  /// Each image's position in frame periods, increasing from 0. If empty, it is the image's index.
  std::vector<double> positions{};
  /// If the file is truncated, the number of images that it declares, or 0 if that is unknown.
  std::optional<std::int64_t> declared_count{};

  /// Sets `rate` and `positions` from each image's time in seconds, if those strictly increase.
  void set_timestamps(const std::vector<double>& timestamps);
};

std::unique_ptr<FrameSource> make_sequence_source(const std::filesystem::path& path,
                                                  ImageSequence sequence,
                                                  const ReadOptions& options);

std::unique_ptr<FrameSource> open_image_directory(const std::filesystem::path& path,
                                                  const ReadOptions& options);
std::unique_ptr<FrameSource> open_frame_array(const VideoInput& video, ReadOptions options);

/// These check the file's signature.
bool is_tiff(const std::filesystem::path& path);
bool is_norpix(const std::filesystem::path& path);

/// Reads the pages of a TIFF file, without its thumbnails.
ImageSequence read_tiff_stack(const std::filesystem::path& path);
/// Reads a StreamPix .seq file.
ImageSequence read_norpix_sequence(const std::filesystem::path& path);

}  // namespace kinema
