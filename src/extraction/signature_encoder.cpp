#include "extraction/signature_encoder.h"

#include <cmath>
#include <optional>

#include "core/random.h"
#include "core/threads.h"
#include "core/throw_error.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

DescriptorShape get_descriptor_shape(const Channel& channel) {
  return {channel.value_count(), channel.size() - channel.value_count(), channel.scale_counts()};
}

Matrix select_rows_in_interval(TimeInterval interval,
                               const std::vector<DescriptorLocation>& locations,
                               const Matrix& rows) {
  Matrix selected_rows(0, rows.cols());
  for (std::size_t row = 0; row < locations.size(); ++row) {
    if (interval.contains(locations[row])) selected_rows.append_row(rows.row(row));
  }
  return selected_rows;
}

}  // namespace

EncoderSums& EncoderSums::operator+=(const EncoderSums& other) {
  if (!other.values.empty()) {
    values.resize(other.values.size());
    simd::add_elements(other.values, values);
  }
  moving_tube_count += other.moving_tube_count;
  return *this;
}

SignatureEncoder SignatureEncoder::fit(const Recipe::Stages& recipe,
                                       const std::function<Matrix(std::size_t)>& draw_sample,
                                       std::uint64_t seed, Observer& observer) {
  const std::vector<Channel>& channels = recipe.features.channels;
  std::vector<std::optional<ChannelEncoder>> fitted(channels.size());
  observer.begin("Learning codebooks", channels.size());
  parallel_for_each_index(channels.size(), [&](std::size_t index) {
    const Matrix rows = draw_sample(index);
    if (rows.rows() == 0) {
      throw_error(ErrorCode::kInvalidDataset,
                  "the training clips have no motion: the channel {} found no features in them",
                  channels[index].name());
    }
    fitted[index] = ChannelEncoder::fit(recipe.encoder, get_descriptor_shape(channels[index]), rows,
                                        hash_with_seed(seed, index));
    if (const int word_count = static_cast<int>(fitted[index]->get_word_count());
        word_count < recipe.encoder.word_count) {
      observer.warn(
          fmt::format("the channel {} has only {} features to learn from, so its "
                      "codebook has {} words instead of {}",
                      channels[index].name(), rows.rows(), word_count, recipe.encoder.word_count));
    }
    observer.advance(1, 0);
  });
  SignatureEncoder encoder(recipe);
  for (auto& channel : fitted) encoder.channels_.push_back(std::move(*channel));
  return encoder;
}

SignatureEncoder SignatureEncoder::load(const Recipe::Stages& recipe, NamedArrays arrays) {
  SignatureEncoder encoder(recipe);
  for (const Channel& channel : recipe.features.channels) {
    encoder.channels_.push_back(ChannelEncoder::load(recipe.encoder, get_descriptor_shape(channel),
                                                     arrays.extract_by_prefix(channel.name())));
  }
  return encoder;
}

NamedArrays SignatureEncoder::save() const {
  NamedArrays arrays;
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    arrays.insert_with_prefix(features_->channels[index].name(), channels_[index].save());
  }
  return arrays;
}

EncoderSums SignatureEncoder::compute_sums(const FeatureBlock& block, TimeInterval interval,
                                           bool mirrored) const {
  const auto is_in_interval = [&](const DescriptorLocation& location) {
    return interval.contains(location);
  };
  EncoderSums sums;
  for (const std::vector<DescriptorLocation>& locations : block.locations) {
    sums.moving_tube_count +=
        std::ranges::count_if(locations, [&](const DescriptorLocation& location) {
          return location.is_moving != 0 && is_in_interval(location);
        });
  }
  std::size_t size = 0;
  for (const ChannelEncoder& channel : channels_) size += channel.get_sums_size();
  sums.values.resize(size);

  std::span<float> remaining_sums = sums.values;
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    const Channel& channel = features_->channels[index];
    const std::vector<DescriptorLocation>& locations = block.locations[channel.sampler_index()];
    const Matrix* rows = &block.descriptors[index];
    Matrix transformed_rows;
    if (!std::ranges::all_of(locations, is_in_interval))
      rows = &(transformed_rows = select_rows_in_interval(interval, locations, *rows));
    if (mirrored) rows = &(transformed_rows = apply_mirror(channel.mirror(), *rows));
    channels_[index].accumulate(*rows, remaining_sums.first(channels_[index].get_sums_size()));
    remaining_sums = remaining_sums.subspan(channels_[index].get_sums_size());
  }
  return sums;
}

void SignatureEncoder::finish(const EncoderSums& sums, std::span<float> signature) const {
  if (sums.values.empty()) return void(std::ranges::fill(signature, 0));
  std::span<const float> remaining_sums = sums.values;
  std::span<float> remaining_signature = signature;
  for (const ChannelEncoder& channel : channels_) {
    channel.finish(remaining_sums.first(channel.get_sums_size()),
                   remaining_signature.first(channel.get_signature_size()));
    remaining_sums = remaining_sums.subspan(channel.get_sums_size());
    remaining_signature = remaining_signature.subspan(channel.get_signature_size());
  }
  if (!options_->method->is_histogram()) simd::normalise_l2(signature, 0);
}

std::vector<SignaturePart> SignatureEncoder::list_signature_parts() const {
  std::vector<SignaturePart> signature_parts;
  std::size_t first = 0;
  for (int channel = 0; channel < std::ssize(channels_); ++channel) {
    for (const auto& [size, scale, dictionary] : channels_[channel].list_parts()) {
      signature_parts.push_back({first, size, channel, scale, dictionary,
                                 options_->scale_mode == ScaleMode::kSharedWords});
      first += size;
    }
  }
  return signature_parts;
}

std::size_t SignatureEncoder::size() const {
  return ClassificationTask{list_signature_parts()}.count_features();
}

}  // namespace kinema
