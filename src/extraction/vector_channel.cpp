#include "extraction/vector_channel.h"

#include <algorithm>
#include <cmath>

#include "core/throw_error.h"

namespace kinema {

std::optional<VectorChannel> VectorChannel::fit(std::span<const Clip> clips,

                                                std::size_t channel_count) {
  const std::size_t size = clips.front().vector.size();
  if (size == 0) return std::nullopt;
  const auto count = static_cast<double>(clips.size());
  std::vector<double> mean(size);
  for (const Clip& clip : clips) {
    for (std::size_t d = 0; d < size; ++d) mean[d] += clip.vector[d] / count;
  }
  double variance = 0;
  for (const Clip& clip : clips) {
    for (std::size_t d = 0; d < size; ++d)
      variance += std::pow(clip.vector[d] - mean[d], 2) / count;
  }
  // The descriptor channels have a combined L2 norm of 1.
  const bool all_equal = std::ranges::all_of(
      clips, [&](const Clip& clip) { return clip.vector == clips.front().vector; });
  const double gain = all_equal ? 0 : 1 / std::sqrt(variance * static_cast<double>(channel_count));
  return VectorChannel(Matrix::from_row(std::vector<float>(mean.begin(), mean.end())),
                       static_cast<float>(gain));
}

VectorChannel VectorChannel::load(NamedArrays arrays) {
  return {arrays.extract("mean", 1, NamedArrays::kAny), arrays.extract("gain", 1, 1)(0, 0)};
}

NamedArrays VectorChannel::save() const {
  NamedArrays arrays;
  arrays.insert("mean", mean_);
  arrays.insert("gain", Matrix::from_row({&gain_, 1}));
  return arrays;
}

void VectorChannel::write(std::span<const float> vector, std::span<float> part) const {
  for (std::size_t d = 0; d < size(); ++d) part[d] = gain_ * (vector[d] - mean_(0, d));
}

void check_clip_vector(const Clip& clip, std::size_t expected_size) {
  if (clip.vector.size() != expected_size) {
    throw_error(
        ErrorCode::kInvalidDataset,
        "{}: Clip.vector has length {}, expected {} (the vector length of the training clips)",
        clip.describe(), clip.vector.size(), expected_size);
  }
  if (!std::ranges::all_of(clip.vector, [](float value) { return std::isfinite(value); })) {
    throw_error(ErrorCode::kInvalidDataset,
                "{}: Clip.vector has a value that is not a finite number", clip.describe());
  }
}

}  // namespace kinema
