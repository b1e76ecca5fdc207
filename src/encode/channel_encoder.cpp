#include "encode/channel_encoder.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/random.h"
#include "encode/normalise.h"
#include "encode/pca.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

/// A word's mean and variance are unreliable if estimated from fewer descriptors.
constexpr std::size_t kMinPointsPerWord = 8;
constexpr std::size_t kMinPointsPerBin = 2;

/// Counts the extra columns that bypass the PCA, excluding scale columns that select the encoder.
std::size_t count_retained_extras(const EncoderOptions& options, DescriptorShape shape) {
  const bool drops_scale_columns =
      options.scale_mode != ScaleMode::kPooled || options.method->is_histogram();
  return shape.extra_count - (drops_scale_columns && shape.scale_counts[0] > 0 ? 2 : 0);
}

std::string make_scale_prefix(std::size_t scale) { return fmt::format("scale{}", scale); }

std::size_t compute_reduced_size(const EncoderOptions& options, DescriptorShape shape) {
  return std::min<std::size_t>(options.dimension_count, shape.value_count) +
         count_retained_extras(options, shape);
}

}  // namespace

ChannelEncoder::ChannelEncoder(const EncoderOptions& options, DescriptorShape shape, Matrix weights,
                               Matrix bias)
    : weights_(std::move(weights)),
      bias_(std::move(bias)),
      pca_projection_(weights_, bias_.values()),
      scale_counts_(options.scale_mode == ScaleMode::kPooled ? std::array{1, 1}
                                                             : shape.scale_counts),
      has_codebook_per_scale_(options.scale_mode == ScaleMode::kSeparate),
      is_histogram_(options.method->is_histogram()),
      word_balance_(static_cast<float>(options.word_balance)),
      count_fraction_(static_cast<float>(options.count_fraction)) {}

ChannelEncoder ChannelEncoder::fit(const EncoderOptions& options, DescriptorShape shape,
                                   MatrixView sample, std::uint64_t seed) {
  const Pca pca = fit_pca(sample.slice_cols(0, shape.value_count), options.dimension_count);
  const std::size_t axis_count = pca.axes.rows();
  // Whitening preserves the total variance, so the relative weight of the extra columns is
  // unchanged.
  const float mean_variance = std::reduce(pca.variances.begin(), pca.variances.end()) / axis_count;
  Matrix weights(compute_reduced_size(options, shape), shape.size());
  Matrix bias(1, weights.rows());
  for (std::size_t axis = 0; axis < axis_count; ++axis) {
    const float variance = std::max(pca.variances[axis], 1e-3F * mean_variance);
    const float gain = options.whiten && variance > 0 ? std::sqrt(mean_variance / variance) : 1;
    for (std::size_t d = 0; d < shape.value_count; ++d) {
      weights(axis, d) = gain * pca.axes(axis, d);
      bias(0, axis) -= weights(axis, d) * pca.mean[d];
    }
  }
  for (std::size_t extra = 0; extra < count_retained_extras(options, shape); ++extra) {
    weights(axis_count + extra, shape.value_count + extra) = 1;
  }

  ChannelEncoder channel(options, shape, std::move(weights), std::move(bias));
  channel.fit_codebooks(options, sample, seed);
  return channel;
}

void ChannelEncoder::fit_codebooks(const EncoderOptions& options, MatrixView sample,
                                   std::uint64_t seed) {
  const auto fit_encoder = [&](MatrixView points, std::uint64_t encoder_seed) {
    const std::size_t max_word_count =
        points.rows / (is_histogram_ ? kMinPointsPerBin : kMinPointsPerWord);
    return options.method->fit(points.slice_cols(0, pca_projection_.output_count()),
                               std::clamp<std::size_t>(max_word_count, 1, options.word_count),
                               encoder_seed);
  };
  if (!has_codebook_per_scale_)
    return encoders_.assign(count_scales(), fit_encoder(pca_projection_.apply(sample), seed));
  std::vector<Matrix> points = reduce_and_group_by_scale(sample);
  encoders_.resize(count_scales());
  tbb::parallel_for(std::size_t{0}, count_scales(), [&](std::size_t scale) {
    // A scale without descriptors gets a single word, which is not discriminative.
    if (points[scale].rows() == 0) points[scale] = Matrix(1, pca_projection_.output_count());
    encoders_[scale] = fit_encoder(points[scale], hash_with_seed(seed, scale));
  });
}

ChannelEncoder ChannelEncoder::load(const EncoderOptions& options, DescriptorShape shape,
                                    NamedArrays arrays) {
  const std::size_t size = compute_reduced_size(options, shape);
  Matrix weights = arrays.extract("pca_weights", size, shape.size());
  ChannelEncoder channel(options, shape, std::move(weights), arrays.extract("pca_bias", 1, size));
  if (!channel.has_codebook_per_scale_)
    channel.encoders_.assign(channel.count_scales(), options.method->load(arrays, size));
  while (channel.encoders_.size() < channel.count_scales()) {
    NamedArrays scale_arrays =
        arrays.extract_by_prefix(make_scale_prefix(channel.encoders_.size()));
    channel.encoders_.push_back(options.method->load(scale_arrays, size));
  }
  return channel;
}

NamedArrays ChannelEncoder::save() const {
  NamedArrays arrays = has_codebook_per_scale_ ? NamedArrays() : encoders_.front()->save();
  for (std::size_t scale = 0; has_codebook_per_scale_ && scale < count_scales(); ++scale) {
    arrays.insert_with_prefix(make_scale_prefix(scale), encoders_[scale]->save());
  }
  arrays.insert("pca_weights", weights_);
  arrays.insert("pca_bias", bias_);
  return arrays;
}

std::vector<ChannelEncoder::PartLayout> ChannelEncoder::list_parts() const {
  std::vector<PartLayout> layouts;
  for (int scale = 0; scale < std::ssize(encoders_); ++scale) {
    for (int dictionary_index = 0; const std::size_t size : encoders_[scale]->get_part_sizes()) {
      layouts.push_back(
          {size, {scale / scale_counts_[1], scale % scale_counts_[1]}, dictionary_index++});
    }
  }
  return layouts;
}

std::size_t ChannelEncoder::get_word_count() const {
  return (*std::ranges::min_element(encoders_, {}, &Encoder::get_word_count))->get_word_count();
}

std::size_t ChannelEncoder::sum_encoder_sizes(std::size_t (Encoder::*get_size)() const,
                                              std::size_t encoder_count) const {
  std::size_t sum = 0;
  for (const auto& encoder : std::span(encoders_).first(encoder_count))
    sum += std::invoke(get_size, encoder);
  return sum;
}

std::vector<Matrix> ChannelEncoder::reduce_and_group_by_scale(MatrixView descriptors) const {
  const Matrix points = pca_projection_.apply(descriptors);
  std::vector<Matrix> points_by_scale(count_scales(), Matrix(0, points.cols()));
  for (std::size_t row = 0; row < points.rows(); ++row) {
    const auto get_scale_index = [&](int axis) {
      const float value = descriptors.row(row).last(2)[axis] / simd::kScaleStep;
      return std::clamp(static_cast<int>(std::lround(value)), 0, scale_counts_[axis] - 1);
    };
    points_by_scale[get_scale_index(0) * scale_counts_[1] + get_scale_index(1)].append_row(
        points.row(row));
  }
  return points_by_scale;
}

void ChannelEncoder::accumulate(MatrixView descriptors, std::span<float> sums) const {
  const auto accumulate_scale = [&](std::size_t scale, const Matrix& points) {
    encoders_[scale]->accumulate(points.view().slice_cols(0, pca_projection_.output_count()),
                                 sums.subspan(sum_encoder_sizes(&Encoder::get_sums_size, scale),
                                              encoders_[scale]->get_sums_size()));
  };
  const std::size_t batch_size =
      96 * count_scales();  // Keeps the intermediate matrices in the CPU cache.
  for (std::size_t first_row = 0; first_row < descriptors.rows; first_row += batch_size) {
    const MatrixView rows =
        descriptors.slice_rows(first_row, std::min(batch_size, descriptors.rows - first_row));
    if (count_scales() == 1) {
      accumulate_scale(0, pca_projection_.apply(rows));
      continue;
    }
    for (std::size_t scale = 0; const Matrix& points : reduce_and_group_by_scale(rows)) {
      if (points.rows() > 0) accumulate_scale(scale, points);
      ++scale;
    }
  }
}

void ChannelEncoder::finish(std::span<const float> sums, std::span<float> signature) const {
  std::span<float> remaining = signature;
  for (const auto& encoder : encoders_) {
    const std::span<float> scale_signature = remaining.first(encoder->get_signature_size());
    encoder->finish(sums.first(encoder->get_sums_size()), scale_signature);
    if (!is_histogram_)
      normalise_signature(scale_signature, encoder->get_word_count(), word_balance_,
                          count_fraction_);
    sums = sums.subspan(encoder->get_sums_size());
    remaining = remaining.subspan(scale_signature.size());
  }
  if (!is_histogram_ && count_scales() > 1) simd::normalise_l2(signature, 0);
}

void ChannelEncoder::finish_linear(std::span<const float> sums, std::span<float> signature) const {
  if (is_histogram_) return void(std::ranges::copy(sums, signature.begin()));
  for (const auto& encoder : encoders_) {
    encoder->finish(sums.first(encoder->get_sums_size()),
                    signature.first(encoder->get_signature_size()));
    sums = sums.subspan(encoder->get_sums_size());
    signature = signature.subspan(encoder->get_signature_size());
  }
}

}  // namespace kinema
