#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "encode/encoder.h"
#include "simd/affine.h"

namespace kinema {

/// The width of a channel's descriptors.
struct DescriptorShape {
  std::size_t value_count = 0;
  /// Number of columns after the values, such as a window's position, that bypass the PCA.
  std::size_t extra_count = 0;
  /// The number of spatial and temporal scales, if the last two extra columns hold a descriptor's
  /// scale.
  std::array<int, 2> scale_counts = {};

  std::size_t size() const { return value_count + extra_count; }
};

/// Encodes one channel's descriptors as a signature: PCA, an encoder, and normalisation.
class ChannelEncoder {
 public:
  /// `sample` must have at least one row. A small sample reduces the codebook size.
  static ChannelEncoder fit(const EncoderOptions& options, DescriptorShape shape, MatrixView sample,
                            std::uint64_t seed);
  static ChannelEncoder load(const EncoderOptions& options, DescriptorShape shape,
                             NamedArrays arrays);
  NamedArrays save() const;

  /// A contiguous range of the signature's values.
  struct PartLayout {
    std::size_t size;
    std::array<int, 2> scale;
    int dictionary_index;
  };
  std::vector<PartLayout> list_parts() const;

  /// Returns the word count of the smallest per-scale codebook.
  std::size_t get_word_count() const;
  std::size_t get_sums_size() const {
    return sum_encoder_sizes(&Encoder::get_sums_size, encoders_.size());
  }
  std::size_t get_signature_size() const {
    return sum_encoder_sizes(&Encoder::get_signature_size, encoders_.size());
  }
  void accumulate(MatrixView descriptors, std::span<float> sums) const;
  /// Writes histograms, or else a vector of unit L2 norm. It is zero if there were no descriptors.
  void finish(std::span<const float> sums, std::span<float> signature) const;
  /// Writes the unnormalised signature. It is linear in `sums`, and so additive over descriptors.
  void finish_linear(std::span<const float> sums, std::span<float> signature) const;

 private:
  ChannelEncoder(const EncoderOptions& options, DescriptorShape shape, Matrix weights, Matrix bias);

  std::size_t count_scales() const { return scale_counts_[0] * scale_counts_[1]; }
  /// The reduced descriptors of each scale.
  std::vector<Matrix> reduce_and_group_by_scale(MatrixView descriptors) const;
  void fit_codebooks(const EncoderOptions& options, MatrixView sample, std::uint64_t seed);
  /// Sums `get_size` over the encoders of the first `encoder_count` scales.
  std::size_t sum_encoder_sizes(std::size_t (Encoder::*get_size)() const,
                                std::size_t encoder_count) const;

  Matrix weights_;
  Matrix bias_;
  simd::AffineTransform pca_projection_;
  /// The number of separately encoded spatial and temporal scales, and the encoder of each.
  std::array<int, 2> scale_counts_;
  std::vector<std::shared_ptr<const Encoder>> encoders_;
  bool has_codebook_per_scale_;
  bool is_histogram_;
  float word_balance_;
  float count_fraction_;
};

}  // namespace kinema
