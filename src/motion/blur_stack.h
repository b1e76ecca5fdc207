#pragma once

#include <vector>

#include "motion/image_ring_buffer.h"

namespace kinema {

/// The most recent frames of a video, blurred at several sigmas. Each blur is computed from the
/// previous one, and is shared by all temporal filters and scales.
class BlurStack {
 public:
  /// `sigmas` are in pixels, in ascending order.
  explicit BlurStack(std::vector<double> sigmas);

  /// Retains at least `frame_count` frames. Each consumer calls this before the first `push`.
  void reserve_history(int frame_count);
  void push(const Image& frame);
  /// Pushes the last frame again, to flush delayed responses at the end of a video.
  void repeat_last_frame();

  const std::vector<double>& sigmas() const { return sigmas_; }
  /// The sample spacing of the blurred frames in pixels: the smallest sigma, rounded down.
  double spacing() const { return spacing_; }
  /// The frames blurred by `sigmas()[sigma_index]`.
  const ImageRingBuffer& operator[](std::size_t sigma_index) const { return blurred_[sigma_index]; }

 private:
  std::vector<double> sigmas_;
  double spacing_;
  int history_length_ = 1;
  Image downsampled_;
  std::vector<ImageRingBuffer> blurred_;
};

}  // namespace kinema
