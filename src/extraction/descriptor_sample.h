#pragma once

#include <cstdint>
#include <vector>

#include "extraction/time_interval.h"

namespace kinema {

/// A bounded, uniform sample of one clip's descriptors, for fitting codebooks. Every prefix is also
/// a uniform sample.
struct DescriptorSample {
  /// For each channel, its quantised descriptors one after another.
  std::vector<std::vector<std::int8_t>> channels;

  /// Appends at most `max_count` descriptors of `channel` to `rows`.
  void draw(std::size_t channel, std::size_t max_count, Matrix& rows) const;
};

/// Bottom-k sampling: hashes each descriptor's index with `seed` and keeps, per channel, the
/// `capacity` descriptors with the smallest hash values.
class BottomKSampler {
 public:
  BottomKSampler(const FeatureOptions& features, std::size_t capacity, std::uint64_t seed);

  /// Adds the descriptors of `block` that lie in `interval`.
  void add(const FeatureBlock& block, std::uint64_t block_index, TimeInterval interval);
  DescriptorSample finish() &&;

 private:
  struct Entry {
    std::uint64_t hash_value;
    std::vector<std::int8_t> quantised_values;
  };

  const FeatureOptions* features_;
  std::size_t capacity_;
  std::uint64_t seed_;
  std::vector<std::vector<Entry>> heaps_;  // A max-heap by hash value for each channel.
};

}  // namespace kinema
