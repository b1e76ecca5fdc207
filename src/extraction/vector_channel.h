#pragma once

#include <optional>
#include <span>

#include "core/arrays.h"
#include "kinema/dataset.h"

namespace kinema {

/// Centres and scales external feature vectors to match the norm of one descriptor channel.
class VectorChannel {
 public:
  /// Returns none if the clips have no vectors. `channel_count` is the number of descriptor
  /// channels in the signature.
  static std::optional<VectorChannel> fit(std::span<const Clip> clips, std::size_t channel_count);
  static VectorChannel load(NamedArrays arrays);
  NamedArrays save() const;

  std::size_t size() const { return mean_.cols(); }
  void write(std::span<const float> vector, std::span<float> part) const;

 private:
  VectorChannel(Matrix mean, float gain) : mean_(std::move(mean)), gain_(gain) {}

  Matrix mean_;
  float gain_;
};

/// Throws unless `clip.vector` has `expected_size` values, all finite.
void check_clip_vector(const Clip& clip, std::size_t expected_size);

}  // namespace kinema
