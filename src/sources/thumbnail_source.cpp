#include "sources/thumbnail_source.h"

#include <algorithm>

#include "simd/vectors.h"

namespace kinema {

void ThumbnailSource::accumulate(const SourceChunk& chunk, StepSums& sums) const {
  for (const auto& [index, thumbnail] : chunk.thumbnails) {
    const std::span<float> step_sums = sums.get_step(index);
    simd::add_elements(thumbnail.values(), step_sums.first(kPixelSumCount - 1));
    ++step_sums[kPixelSumCount - 1];
  }
}

Matrix ThumbnailSource::compute_rows(MatrixView sums, std::vector<float>& state) const {
  constexpr std::size_t kPixelCount = kPixelSumCount - 1;
  constexpr float kBackgroundSteps = 400;
  constexpr float kMaxBackgroundChange = 0.1F;
  // The state is the current image, the previous one, the background and the step count.
  state.resize(3 * kPixelCount + 1);
  float* const current = state.data();
  float* const previous = current + kPixelCount;
  float* const background = previous + kPixelCount;
  float& step_count = state.back();
  const auto view_image = [](const float* pixels) {
    return MatrixView{pixels, kThumbnailSize.height, kThumbnailSize.width, kThumbnailSize.width};
  };

  Matrix rows(sums.rows - 2, get_column_count());
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const std::span<const float> step_sums = sums.row(row + 1);
    std::copy_n(current, kPixelCount, previous);
    // A step without a frame repeats the previous image.
    if (const float count = step_sums[kPixelCount]; count > 0) {
      for (std::size_t pixel = 0; pixel < kPixelCount; ++pixel)
        current[pixel] = step_sums[pixel] / count;
    }
    if (step_count == 0 && step_sums[kPixelCount] == 0) continue;
    if (step_count == 0) {
      std::copy_n(current, kPixelCount, previous);
      std::copy_n(current, kPixelCount, background);
    }
    step_count = std::min(step_count + 1, kBackgroundSteps);
    const float rate = 1 / (step_count + 4);
    for (std::size_t pixel = 0; pixel < kPixelCount; ++pixel) {
      const float change = current[pixel] - background[pixel];
      background[pixel] +=
          rate * std::min(std::max(change, -kMaxBackgroundChange), kMaxBackgroundChange);
    }
    describe_step({view_image(current), view_image(previous), view_image(background),
                   step_sums.subspan(kPixelSumCount)},
                  rows.row(row));
  }
  return rows;
}

Matrix ThumbnailSource::compute_foreground(const StepImages& images, float sign) {
  constexpr float kThreshold = 0.04F;
  constexpr float kSaturation = 0.15F;
  Matrix foreground(images.current.rows, images.current.cols);
  const std::span<float> values = foreground.values();
  for (std::size_t pixel = 0; pixel < values.size(); ++pixel) {
    const float excess =
        sign * (images.current.data[pixel] - images.background.data[pixel]) - kThreshold;
    values[pixel] = std::min(std::max(excess, 0.0F), kSaturation);
  }
  return foreground;
}

}  // namespace kinema
