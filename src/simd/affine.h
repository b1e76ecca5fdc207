#pragma once

#include <span>
#include <vector>

#include "core/image.h"
#include "kinema/matrix.h"

namespace kinema::simd {

/// y = W x + b for a small, fixed W: a PCA, or the scores of a codebook's words. W is packed once,
/// where BLAS would pack it again for each of a video's thousands of small batches.
class AffineTransform {
 public:
  AffineTransform() = default;
  /// `weights` has a row for each output.
  AffineTransform(MatrixView weights, std::span<const float> bias);

  std::size_t input_count() const { return input_count_; }
  std::size_t output_count() const { return output_count_; }

  /// Returns one row per row of `points`, zero-padded from `output_count()` to a multiple of the
  /// vector width.
  Matrix apply(MatrixView points) const;
  /// Writes the argmax and maximum of the outputs for each row of `points`. Ties take the lowest
  /// index.
  void find_max_outputs(MatrixView points, std::span<int> max_indices,
                        std::span<float> max_values) const;

  /// Weights for one input, or the bias, in Image::kLanes neighbouring outputs.
  struct alignas(Image::kLanes * sizeof(float)) WeightBlock {
    float values[Image::kLanes] = {};
  };

 private:
  std::size_t input_count_ = 0;
  std::size_t output_count_ = 0;
  std::vector<WeightBlock> blocks_;  // Per group of outputs: the bias, then one block per input.
};

/// Returns `count` rounded up to a multiple of Image::kLanes, the maximum vector width.
constexpr std::size_t round_up_to_lanes(std::size_t count) {
  return (count + Image::kLanes - 1) / Image::kLanes * Image::kLanes;
}

}  // namespace kinema::simd
