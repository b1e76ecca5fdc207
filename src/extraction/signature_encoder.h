#pragma once

#include <functional>
#include <vector>

#include "encode/channel_encoder.h"
#include "extraction/time_interval.h"
#include "recipe/stages.h"

namespace kinema {

/// Additive encoder statistics of an interval: the sums of two intervals add to those of their
/// union.
struct EncoderSums {
  /// The sums of all channels, concatenated. Empty means all zeros.
  std::vector<float> values;
  /// The number of tubes with motion above the noise level.
  std::size_t moving_tube_count = 0;

  EncoderSums& operator+=(const EncoderSums& other);
};

/// Encodes blocks of descriptors as one signature, in which all channels have equal weight.
class SignatureEncoder {
 public:
  /// Has no channels, for a model that labels clips from their feature tables.
  explicit SignatureEncoder(const Recipe::Stages& recipe)
      : features_(&recipe.features), options_(&recipe.encoder) {}
  /// `draw_sample(channel)` returns the descriptors on which that channel's PCA and codebook are
  /// fitted.
  static SignatureEncoder fit(const Recipe::Stages& recipe,
                              const std::function<Matrix(std::size_t)>& draw_sample,
                              std::uint64_t seed, Observer& observer);
  static SignatureEncoder load(const Recipe::Stages& recipe, NamedArrays arrays);
  NamedArrays save() const;

  /// Sums the descriptors of `block` that lie in `interval`, reflected if `mirrored`.
  EncoderSums compute_sums(const FeatureBlock& block, TimeInterval interval, bool mirrored) const;
  void finish(const EncoderSums& sums, std::span<float> signature) const;

  const std::vector<ChannelEncoder>& channels() const { return channels_; }
  std::vector<SignaturePart> list_signature_parts() const;
  std::size_t size() const;

 private:
  const FeatureOptions* features_;
  const EncoderOptions* options_;
  std::vector<ChannelEncoder> channels_;
};

}  // namespace kinema
