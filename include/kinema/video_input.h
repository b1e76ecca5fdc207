#pragma once

#include <filesystem>
#include <memory>
#include <optional>

namespace kinema {

struct FrameArray;

/// A video file, a directory of numbered images, or frames in memory (`kinema/frame_array.h`).
struct VideoInput {
  VideoInput() = default;
  VideoInput(std::filesystem::path file, std::shared_ptr<const FrameArray> frame_array = nullptr,
             std::optional<double> frame_rate = std::nullopt)
      : path(std::move(file)), frames(std::move(frame_array)), image_rate(frame_rate) {}

  /// With `frames`, this only names them in messages.
  std::filesystem::path path;
  std::shared_ptr<const FrameArray> frames;
  /// For an image directory, a frame rate that overrides `VideoOptions::fps`.
  std::optional<double> image_rate;
};

}  // namespace kinema
