#pragma once

#include <fmt/format.h>

#include <cmath>

#include "core/testing.h"
#include "kinema/frame_array.h"
#include "kinema/model.h"

namespace kinema {

inline constexpr int kSide = 96;

/// Draws a chequered square that oscillates horizontally or vertically. `stride` may pad each row.
inline std::vector<std::uint8_t> draw_square_frame(double horizontal_time, double vertical_time,
                                                   int stride = kSide) {
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(stride) * kSide, 40);
  const auto compute_offset = [](double time) {
    return 32 + static_cast<int>(20 * std::sin(5 * time));
  };
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 32; ++x) {
      pixels[(compute_offset(vertical_time) + y) * stride + compute_offset(horizontal_time) + x] =
          (x / 8 + y / 8) % 2 == 0 ? 220 : 120;
    }
  }
  return pixels;
}

/// Returns six in-memory clips: even indices oscillate horizontally, odd indices vertically.
inline Dataset make_oscillation_dataset() {
  constexpr int kFrameCount = 60;
  Dataset data{{}, {"across", "down"}, {}, {}};
  for (int clip_index = 0; clip_index < 6; ++clip_index) {
    const bool is_horizontal = clip_index % 2 == 0;
    const auto pixels = std::make_shared<std::vector<std::uint8_t>>();
    for (int frame = 0; frame < kFrameCount; ++frame) {
      const double time = clip_index * 0.1 + frame / 25.0;
      std::ranges::copy(draw_square_frame(is_horizontal ? time : 0, is_horizontal ? 0 : time),
                        std::back_inserter(*pixels));
    }
    Clip& clip = data.clips.emplace_back();
    clip.path = fmt::format("take{}", clip_index);
    clip.labels = {data.classes[clip_index % 2]};
    FrameArray frames =
        FrameArray::from_packed_bytes(pixels->data(), kFrameCount, kSide, kSide, 1, 25);
    frames.owner = pixels;
    clip.frames = std::make_shared<FrameArray>(frames);
  }
  return data;
}

inline Recipe load_small_recipe() { return Recipe::load("default", {"encoder.words=4"}); }

}  // namespace kinema
